//! What a step tells the game.

use super::planes::Planes;
use crate::bsp::Face;
use crate::math::Vec3;
use crate::math::tolerance::TOLERANCE;

/// A surface that a walker rests on or ran into.
///
/// ```
/// # use widehit::{BspBuilder, Mesh, Sphere, Vec3, Walk};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// // The level is one triangle: a floor at y = 0.
/// let moved = level.walk(&Sphere::new([0.0, 0.6, 0.0], 0.5), [0.0, -0.2, 0.0], &Walk::Y_UP);
/// let ground = moved.ground.unwrap();
/// assert!(ground.face.index == 0 && ground.normal.abs_diff_eq(&Vec3::Y, 1e-5));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The triangle.
    pub face: Face,
    /// The unit normal, toward the mover.
    pub normal: Vec3,
    /// A point of the surface that the mover touched.
    pub point: Vec3,
}

/// The result of a step; see [`Bsp::walk`](crate::Bsp::walk).
///
/// In a world its contacts are of [another type](crate::WorldContact), which names the collider.
///
/// ```
/// # use widehit::{BspBuilder, Mesh, Sphere, Vec3, Walk};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// // The level is one triangle: a floor at y = 0.
/// let moved = level.walk(&Sphere::new([0.0, 1.5, 0.0], 0.5), [0.0, -4.0, 0.0], &Walk::Y_UP);
/// assert!(moved.offset.abs_diff_eq(&-Vec3::Y, 1e-3));
/// assert!(moved.ground.is_some() && moved.wall.is_none());
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved<C = Contact> {
    /// What to add to the mover's position.
    pub offset: Vec3,
    /// What it stands on now.
    ///
    /// The normal is never steeper than the slope limit. On the edge of a stair it is the tread's, and
    /// between steep faces it is the direction in which they hold the mover up together.
    pub ground: Option<C>,
    /// The surface that it slides down, because that is too steep to stand on.
    pub slope: Option<C>,
    /// The last wall or steep slope that cut the move across short.
    pub wall: Option<C>,
    /// What stopped it from rising. A wall that leans over a little is no ceiling.
    pub ceiling: Option<C>,
    /// The part of `offset` along the up axis that stairs caused and slopes did not; negative on the
    /// way down. Take it off a camera's height, and let that catch up.
    pub stepped: f32,
    /// Whether it started inside the level and could not be pushed clear. It still moves outward.
    pub stuck: bool,
    pub(super) up: Vec3,
    /// The last two walls, as horizontal normals. Zero stands for none.
    pub(super) walls: [Vec3; 2],
}

// Implemented only for the default contact type, so that `Moved::default()` needs no annotation.
impl Default for Moved {
    fn default() -> Self {
        Self::NOT
    }
}

impl<C> Moved<C> {
    pub(super) const NOT: Self = Self {
        offset: Vec3::ZERO,
        ground: None,
        slope: None,
        wall: None,
        ceiling: None,
        stepped: 0.0,
        stuck: false,
        up: Vec3::ZERO,
        walls: [Vec3::ZERO; 2],
    };

    /// The part of `velocity` to keep for the next frame.
    ///
    /// Walls take away the horizontal part that goes into them, a ceiling ends a rise, and the ground ends
    /// a fall. Ramps and stairs take nothing and throw nothing upward, so the result does not depend
    /// on the frame rate. A [`slope`](Self::slope) leaves a fall as it is: each step turns the fall
    /// along the slope, which gives the speed of a slide without friction.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Sphere, Vec3, Walk};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let velocity = Vec3::new(2.0, -9.0, 0.0);
    /// let landing = level.walk(&Sphere::new([0.0, 0.6, 0.0], 0.5), velocity / 60.0, &Walk::Y_UP);
    /// assert_eq!(landing.clip(velocity), Vec3::new(2.0, 0.0, 0.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use]
    pub fn clip(&self, velocity: impl Into<Vec3>) -> Vec3 {
        self.clipped(velocity.into())
    }

    fn clipped(&self, velocity: Vec3) -> Vec3 {
        let (rise, mut planes) = (velocity.dot(self.up), Planes::<2>::new());
        self.walls.into_iter().for_each(|wall| planes.push(wall, 0.0));
        let is_stopped = if rise > 0.0 { self.ceiling.is_some() } else { self.ground.is_some() };
        planes.clip(velocity - self.up * rise, TOLERANCE)
            + self.up * if is_stopped { 0.0 } else { rise }
    }
}
