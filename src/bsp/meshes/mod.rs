//! One level against another.
//!
//! The level with more triangles is the *host*, and the other's are brought into its frame. `search` finds the pairs
//! that matter, in one of two ways that give the same bits.

mod casts;
mod search;

use core::ops::ControlFlow;

use super::{Bsp, Face, PlacedBsp};
use crate::contact::Separation;
use crate::error::{Collector, Error, most_pairs_counted};
use crate::fixed::sort_by_key;
pub(crate) use casts::{hit, swing};
use search::Meshes;

macro_rules! meshes {
    ($($level:ident),*) => {$(
        impl $level<'_> {
            /// Whether a triangle of this level touches one of another, which is a `&Bsp` or a [`PlacedBsp`].
            ///
            /// Only the surfaces count. If they do not touch, one mesh may still lie wholly inside the other. It does
            /// just if the other [`is_solid`](Self::is_solid) at any one of its corners.
            ///
            /// The time follows the triangles that are near each other if both levels are [unpacked](Bsp::unpack).
            /// Otherwise it follows those of the smaller level that are in the other's bounds.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Mesh};
            /// let corners = [[-1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
            /// let baked = BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2]])?).build()?;
            /// let plate = baked.bsp();
            /// let upright = |height: f32| plate.placed([0.0, height, 0.0], [1.0, 0.0, 0.0, 1.0], 1.0);
            /// assert!(plate.intersects(upright(0.5)) && !plate.intersects(upright(1.5)));
            /// # Ok::<(), widehit::Error>(())
            /// ```
            #[inline]
            pub fn intersects<'o>(&self, other: impl Into<PlacedBsp<'o>>) -> bool {
                touch([&self.into(), &other.into()])
            }

            /// The two triangles that are nearest, this level's first, and their separation, if that is at most
            /// `max_distance`. Ties go to the lowest indices.
            ///
            /// If the surfaces cross, the distance is that of the two deepest triangles. It is not positive, and it is
            /// no way out for a whole mesh.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Mesh, Vec3};
            /// # let corners = [[-1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2]])?).build()?;
            /// # let plate = baked.bsp();
            /// // The plate is one triangle, at y = 0.
            /// let lid = plate.placed([0.0, 2.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0);
            /// let (_, gap) = plate.separation(lid, f32::INFINITY).unwrap();
            /// assert!((gap.distance - 2.0).abs() < 1e-5 && gap.normal.abs_diff_eq(&Vec3::Y, 1e-5));
            /// # Ok::<(), widehit::Error>(())
            /// ```
            #[inline]
            pub fn separation<'o>(
                &self, other: impl Into<PlacedBsp<'o>>, max_distance: f32,
            ) -> Option<([Face; 2], Separation)> {
                separation([&self.into(), &other.into()], max_distance)
            }

            /// Writes the indices of the pairs of triangles that touch to the front of `out`, and returns that part.
            /// This level's triangle is the first of a pair, and the pairs are sorted.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Mesh};
            /// # let corners = [[-1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2]])?).build()?;
            /// # let plate = baked.bsp();
            /// // The plate is one triangle, at y = 0.
            /// let upright = plate.placed([0.0; 3], [1.0, 0.0, 0.0, 1.0], 1.0);
            /// assert_eq!(plate.touching_triangles(upright, &mut [[0; 2]; 8])?, [[0, 0]]);
            /// # Ok::<(), widehit::Error>(())
            /// ```
            ///
            /// # Errors
            /// If they do not all fit. The error says how many there are, or how many at least if they are far more.
            #[inline]
            pub fn touching_triangles<'o, 'b>(
                &self, other: impl Into<PlacedBsp<'o>>, out: &'b mut [[u32; 2]],
            ) -> Result<&'b mut [[u32; 2]], Error> {
                touching_triangles([&self.into(), &other.into()], out)
            }
        }
    )*};
}

meshes!(Bsp, PlacedBsp);

#[cfg_attr(not(precompile), inline)]
pub(crate) fn touch(levels: [&PlacedBsp; 2]) -> bool {
    Meshes::with(levels, |meshes| meshes.each_touching(&mut |_| ControlFlow::Break(())).is_break())
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn separation(
    levels: [&PlacedBsp; 2],
    max_distance: f32,
) -> Option<([Face; 2], Separation)> {
    Meshes::with(levels, |meshes| meshes.nearest(max_distance))
}

#[cfg_attr(not(precompile), inline)]
fn touching_triangles<'b>(
    levels @ [first, second]: [&PlacedBsp; 2],
    out: &'b mut [[u32; 2]],
) -> Result<&'b mut [[u32; 2]], Error> {
    let triangles = first.triangle_count().saturating_add(second.triangle_count());
    let (most, mut found) = (most_pairs_counted(out.len(), triangles), Collector::new(out));
    Meshes::with(levels, |meshes| {
        let _ = meshes.each_touching(&mut |[first, second]| {
            found.push([first.index as u32, second.index as u32]);
            if found.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    });
    let pairs = found.finish()?;
    sort_by_key(pairs, |&[first, second]| u64::from(first) << 32 | u64::from(second));
    Ok(pairs)
}
