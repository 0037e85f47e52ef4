//! The solver's bodies in a world, which does all the collision work.

use widehit::{Error, Handle, Layers, Manifold, VecWorld};

use super::solver::{Body, Pair, Solver, Support};

/// With layers of their own, the bodies make no surface with the ground.
const BODIES: Layers = Layers::new(2, !0);

pub struct Yard<'a> {
    pub solver: Solver<'a>,
    world: VecWorld<'a>,
    /// That of each body. They come after those of the scenery, and in order.
    colliders: Vec<Handle>,
}

impl<'a> Yard<'a> {
    /// `world` has the scenery, and has lost no collider.
    pub fn new(mut world: VecWorld<'a>, solver: Solver<'a>) -> Result<Self, Error> {
        let insert = |body: &Body<'a>| world.insert(body.collider(), BODIES, 0);
        let colliders: Vec<Handle> = solver.bodies.iter().map(insert).collect::<Result<_, _>>()?;
        Ok(Self { solver, world, colliders })
    }

    pub fn step(&mut self) -> Result<(), Error> {
        let patches: Vec<(Pair, Manifold)> = self.patches()?;
        self.solver.step(&patches);
        Ok(())
    }

    /// The manifolds of all that the bodies can reach in the next step.
    pub fn patches(&mut self) -> Result<Vec<(Pair, Manifold)>, Error> {
        for (&collider, body) in self.colliders.iter().zip(&self.solver.bodies) {
            self.world.set(collider, body.collider())?;
            self.world.set_margin(collider, body.margin())?;
        }
        self.world.update()?;

        let mut patches: Vec<(Pair, Manifold)> = Vec::new();
        self.world.pairs()?.manifolds(0.0).merged().for_each(|a, b, patch| {
            let [first, second] =
                [a, b].map(|part| self.colliders.binary_search(&part.collider).ok());
            let support: Support =
                first.map_or(Support::plane(a.collider.index, patch), Support::Body);
            patches.extend(second.map(|body| ((support, body), *patch)));
        });
        Ok(patches)
    }
}
