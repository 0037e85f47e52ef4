//! The model of a game's frame, among 20,000 entities.
//!
//! The hero slashes at a post, trips a trigger that opens a door, rides a lift, and from the top fires a rifle and then
//! a rocket, which leaves a crater. The world owns its terrain and its meshes, so the game is one plain struct.
//!
//! ```sh
//! cargo run --release --example world
//! ```

use std::time::{Duration, Instant};

use widehit::{
    Aabb, BspBuilder, Capsule, Error, Foothold, Handle, HeightField, Layers, Mesh, Obb,
    OwningWorld, Part, Ray, SharedShape, Sphere, Swing, Vec3, Walk,
};

const TICK: f32 = 1.0 / 60.0;
const WALK: Walk = Walk::Y_UP.with_step_height(0.4);

/// Where the terrain's first sample is. They are a metre apart.
const CORNER: Vec3 = Vec3::new(-32.0, 0.0, -256.0);
const SIDE: usize = 513;

const SCENERY: u32 = 1;
const PROPS: u32 = 2;
const CREATURES: u32 = 4;
const TRIGGERS: u32 = 8;
/// What stops a walker or a shot.
const SOLID: Layers = Layers::new(CREATURES, SCENERY | PROPS | CREATURES);

/// A collider's word says what it is. A game would keep an entity's id there.
const NAMES: [&str; 9] =
    ["ground", "door", "lift", "doormat", "call plate", "post", "hero", "crate", "sheep"];

fn word(name: &str) -> u64 {
    NAMES.iter().position(|known| *known == name).expect("it is listed") as u64
}

fn body(feet: Vec3) -> Capsule {
    Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3)
}

fn about_y(radians: f32) -> [f32; 4] {
    [0.0, (radians / 2.0).sin(), 0.0, (radians / 2.0).cos()]
}

/// A flat yard, and hills beyond it.
fn terrain() -> Result<HeightField<'static>, Error> {
    let height = |at: usize| -> f32 {
        let (x, z): (f32, f32) = ((at % SIDE) as f32 + CORNER.x, (at / SIDE) as f32 + CORNER.z);
        ((x - 20.0) / 40.0).clamp(0.0, 1.0) * 2.0 * (x / 17.0).sin() * (z / 23.0).cos()
    };
    HeightField::new(Vec::from_iter((0..SIDE * SIDE).map(height)), [SIDE; 2], [1.0; 3])
}

/// The point that is so far above the ground at `place`.
fn above(field: &HeightField, place: Vec3, height: f32) -> Vec3 {
    Vec3 {
        y: field.height_at(place.x - CORNER.x, place.z - CORNER.z).unwrap_or(0.0) + height,
        ..place
    }
}

/// One baked square, a unit wide, serves as the lift and the door.
fn lift(square: &SharedShape, height: f32) -> SharedShape {
    square.placed([8.0, height, -1.5], about_y(0.0), 3.0)
}

fn door(square: &SharedShape, angle: f32) -> SharedShape {
    let across = Vec3::new(angle.sin(), 0.0, angle.cos());
    square.placed_along([5.0, 0.0, -1.25], [Vec3::Y, across.cross(Vec3::Y), across], 2.5)
}

struct Game {
    square: SharedShape,
    world: OwningWorld,
    ground: Handle,
    door: (Handle, f32),
    lift: (Handle, f32),
    /// Which of those two have been set going.
    are_running: [bool; 2],
    hero: Handle,
    feet: Vec3,
    velocity: Vec3,
    foothold: Option<Foothold>,
    sheep: Vec<(Handle, Sphere, Vec3)>,
    /// The sword's heading, while it is on its way round.
    slash: Option<f32>,
    rocket: Option<(Sphere, Vec3)>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
        let square: SharedShape =
            BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]])?).build()?.into();
        let field: HeightField = terrain()?;
        let (mut world, mut rng) =
            (OwningWorld::with_capacity(20_010, 30_000)?, fastrand::Rng::with_seed(1));
        let (scenery, trigger) =
            (Layers::new(SCENERY, PROPS | CREATURES), Layers::new(TRIGGERS, CREATURES));
        let creature = Layers::new(CREATURES, !0);
        world.insert(Aabb::new([2.0, 0.0, -1.0], [3.0, 2.0, 1.0]), trigger, word("doormat"))?;
        world.insert(Sphere::new([9.5, 0.5, 0.0], 0.2), trigger, word("call plate"))?;
        world.insert(
            Capsule::new([1.5, 0.0, 0.6], [1.5, 2.0, 0.6], 0.02),
            scenery,
            word("post"),
        )?;

        let mut spot = |height: f32| -> Vec3 {
            above(
                &field,
                Vec3::new(20.0 + rng.f32() * 400.0, 0.0, rng.f32() * 400.0 - 200.0),
                height,
            )
        };
        for _ in 0..19_000 {
            let chest = Obb::from_quat(spot(0.5), [0.5; 3], about_y(spot(0.0).x));
            world.insert(chest, Layers::new(PROPS, SCENERY | CREATURES), word("crate"))?;
        }
        let mut sheep = Vec::new();
        for _ in 0..1_000 {
            let (shape, heading) = (Sphere::new(spot(0.6), 0.5), spot(0.0).x);
            let velocity = Vec3::new(heading.cos(), 0.0, heading.sin());
            sheep.push((world.insert(shape, creature, word("sheep"))?, shape, velocity));
        }
        let ground: SharedShape = SharedShape::from(field).placed(CORNER, about_y(0.0), 1.0);
        Ok(Self {
            ground: world.insert(ground, scenery, word("ground"))?,
            door: (world.insert(door(&square, 0.0), scenery, word("door"))?, 0.0),
            lift: (world.insert(lift(&square, 0.1), scenery, word("lift"))?, 0.1),
            hero: world.insert(body(Vec3::ZERO), creature, word("hero"))?,
            are_running: [false; 2],
            feet: Vec3::ZERO,
            velocity: Vec3::ZERO,
            foothold: None,
            slash: None,
            rocket: None,
            square,
            world,
            sheep,
        })
    }

    /// Returns what happened that is worth telling.
    fn frame(&mut self, number: u32) -> Result<Vec<String>, Error> {
        let mut news: Vec<String> = Vec::new();
        self.move_things()?;
        self.slash(number, &mut news)?;
        self.walk(&mut news)?;
        self.shoot(number, &mut news)?;
        self.world.update()?;
        self.react(&mut news)?;
        Ok(news)
    }

    fn move_things(&mut self) -> Result<(), Error> {
        let [opens, rises] = self.are_running.map(|is_running| f32::from(is_running) * TICK);
        self.door.1 = (self.door.1 + opens).min(1.5);
        self.lift.1 = (self.lift.1 + 3.0 * rises).min(9.0);
        // These two cost nothing while they stand still.
        self.world.set(self.door.0, door(&self.square, self.door.1))?;
        self.world.set(self.lift.0, lift(&self.square, self.lift.1))?;

        self.sheep.retain(|(handle, ..)| self.world.contains(*handle));
        let ground: Option<SharedShape> = self.world.shared(self.ground)?;
        let field: &HeightField =
            ground.as_ref().and_then(SharedShape::height_field).expect("it is one");
        for (handle, shape, velocity) in &mut self.sheep {
            shape.center = above(field, shape.center + *velocity * TICK, 0.6);
            self.world.set(*handle, *shape)?;
        }
        Ok(())
    }

    fn walk(&mut self, news: &mut Vec<String>) -> Result<(), Error> {
        self.velocity = Vec3::new(
            if self.are_running[1] { 0.0 } else { 3.0 },
            self.velocity.y - 9.8 * TICK,
            0.0,
        );
        let others = self.world.view().with_layers(SOLID).skipping(self.hero);
        let step = others.walk(&body(self.feet), self.velocity * TICK, &WALK, self.foothold);
        if let Some(ground) = step
            .moved
            .ground
            .filter(|it| self.foothold.is_none_or(|last| last.collider() != it.collider))
        {
            news.push(format!("the hero stands on the {}", self.name(ground.collider)?));
        }
        (self.velocity, self.foothold) = (step.moved.clip(self.velocity), step.foothold);
        self.feet += step.moved.offset;
        self.world.set(self.hero, body(self.feet))
    }

    /// The blade turns by 40 degrees in a frame, so it is never seen to touch the post.
    fn slash(&mut self, number: u32, news: &mut Vec<String>) -> Result<(), Error> {
        const TURN: f32 = 0.7;
        let Some(heading) = self.slash.take().or((number == 10).then_some(-1.75)) else {
            return Ok(());
        };
        let (hand, toward) =
            (self.feet + Vec3::Y * 1.2, Vec3::new(heading.cos(), 0.0, -heading.sin()));
        let blade = Obb::from_quat(hand + toward * 0.9, [0.5, 0.002, 0.03], about_y(heading));
        let targets = self.world.view().with_layers(SOLID).skipping(self.hero);
        match targets.swing(&blade, &Swing::new(hand, self.velocity * TICK, Vec3::Y * TURN)) {
            Some((part, hit)) => news.push(format!(
                "the sword is stopped by the {} at {:.0} degrees",
                self.name(part.collider)?,
                (heading + TURN * hit.time).to_degrees()
            )),
            None => self.slash = Some(heading + TURN).filter(|next| *next < 1.75),
        }
        Ok(())
    }

    fn shoot(&mut self, number: u32, news: &mut Vec<String>) -> Result<(), Error> {
        let (eye, targets) =
            (self.feet + Vec3::Y * 1.6, self.world.view().with_layers(SOLID).skipping(self.hero));
        let mut doomed: Vec<Handle> = Vec::new();
        if number == 450 {
            let (creatures, mut room) =
                (targets.with_layers(Layers::new(CREATURES, CREATURES)), [None; 8]);
            // The nearest may be behind a crate, or under the lift.
            for (prey, gap) in creatures.nearest(&eye, 100.0, &mut room).iter().flatten() {
                if let Some((_, hit)) =
                    targets.cast(&Ray::new(eye, gap.normal)).filter(|(part, _)| part == prey)
                {
                    news.push(format!(
                        "the rifle hits a {} at {:.0} m",
                        self.name(prey.collider)?,
                        hit.distance
                    ));
                    doomed.push(prey.collider);
                    break;
                }
            }
            self.rocket = Some((Sphere::new(eye, 0.2), Vec3::new(40.0, 0.0, 3.0)));
        }
        if let Some((rocket, velocity)) = self.rocket.take() {
            if let Some((_, hit)) = targets.sweep(&rocket, velocity * TICK) {
                let (near, mut room) = (
                    targets.with_layers(Layers::new(CREATURES, PROPS | CREATURES)),
                    [Part::default(); 256],
                );
                let caught: &[Part] = near.overlapping(&Sphere::new(hit.point, 4.0), &mut room)?;
                news.push(format!(
                    "the rocket lands at x = {:.0} and takes {} things with it",
                    hit.point.x,
                    caught.len()
                ));
                doomed.extend(caught.iter().map(|part| part.collider));
                self.dig_crater(Sphere::new(hit.point - CORNER, 8.0))?;
            } else {
                let flown = Sphere::new(rocket.center + velocity * TICK, rocket.radius);
                self.rocket = Some((flown, velocity - Vec3::Y * (9.8 * TICK)));
            }
        }
        doomed.into_iter().try_for_each(|handle| self.world.remove(handle))
    }

    /// The `blast` is in the terrain's own frame.
    fn dig_crater(&mut self, blast: Sphere) -> Result<Aabb, Error> {
        let depth = |point: Vec3| 0.4 * (blast.radius - (point - blast.center).length()).max(0.0);
        self.world.dig(self.ground, |field| {
            field.dig(field.samples_within(&blast.aabb()), |_, point| point.y - depth(point))
        })
    }

    fn react(&mut self, news: &mut Vec<String>) -> Result<(), Error> {
        // These have never moved, and are told all the same. A solver would wake them.
        let is_undermined = |&(other, ground): &(Handle, Handle)| {
            ground == self.ground && self.name(other) == Ok("crate")
        };
        let undermined: usize = self.world.pairs()?.ended().filter(is_undermined).count();
        if undermined > 0 {
            news.push(format!("the crater leaves {undermined} crates in the air"));
        }
        for (a, b) in self.world.pairs()?.began() {
            for (own, other) in [(a, b), (b, a)] {
                match (self.name(own)?, self.name(other)?) {
                    ("hero", trigger @ ("doormat" | "call plate")) => {
                        self.are_running[usize::from(trigger == "call plate")] = true;
                        news.push(format!("the hero trips the {trigger}"));
                    }
                    // The sheep came in the order of their handles.
                    ("sheep", _) => {
                        if let Ok(at) = self.sheep.binary_search_by_key(&own, |sheep| sheep.0) {
                            self.sheep[at].2 = -self.sheep[at].2;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn name(&self, collider: Handle) -> Result<&'static str, Error> {
        Ok(NAMES[self.world.word(collider)? as usize])
    }
}

fn main() -> Result<(), Error> {
    let (mut game, mut times) = (Game::new()?, Vec::<Duration>::new());
    for number in 0..600 {
        let start = Instant::now();
        let news: Vec<String> = game.frame(number)?;
        times.push(start.elapsed());
        news.iter().for_each(|line| println!("frame {number:3}: {line}"));
    }
    times.sort_unstable();
    println!("the hero is {:.0} m up, among {} colliders", game.feet.y, game.world.len());
    println!("a frame takes {:.0?}", times[times.len() / 2]);
    Ok(())
}
