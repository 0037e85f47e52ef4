//! Many rays at once. Those that run together are cast as a packet.
//!
//! The method is culling by interval arithmetic, as in Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes Using Dynamic Bounding Volume Hierarchies" (2007). A packet is up to eight *bundles*, and a bundle has a ray
//! in each lane.
//!
//! 1. Gather rays for as long as they start near the first and head nearly the same way.
//! 2. Walk the tree once, with one fat ray that holds them all.
//! 3. At a leaf, each bundle screens all the triangles at once.
//! 4. Each triangle that is left meets the bundle in the test of a single ray, so the bits are the same.
//!
//! Among triangles that are smaller than the gaps between its rays, a packet does more work than they
//! would alone. So it has a budget, and after a failure the next try comes twice as late.

mod bundle;
mod gather;
mod search;

use core::mem::MaybeUninit;

use super::source::{TriangleSource, with_source};
use super::{Bsp, Face, stored};
use crate::error::{Error, prefix};
use crate::fixed::Assured;
use crate::kernel::RayHit;
use crate::lanes::{Lanes, Stack, dispatch};
use crate::math;
use crate::shape::{Layout, Ray};
use bundle::{BUNDLES, MAX_TRIANGLES};
use gather::{Leader, Packet};
use search::Answers;

/// The fewest rays in a packet. Fewer are faster when cast one by one.
const FEWEST: usize = 3;
/// The most rays that are cast alone before a packet is tried again.
const MAX_PATIENCE: usize = 1024;

impl Bsp<'_> {
    /// [`cast`](Self::cast)s each ray, writes the results to the front of `out`, and returns that part.
    ///
    /// Neighbours in the slice that run together, as a camera's or a lidar's do, are found and cast as
    /// packets. That is several times faster, and gives the same bits.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Ray, Vec3};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// // The level is one triangle: a floor at y = 0.
    /// let rays = [Ray::new(Vec3::Y, -Vec3::Y), Ray::new(Vec3::Y, Vec3::Y)];
    /// let mut hits = [None; 2];
    /// level.cast_many(&rays, &mut hits)?;
    /// assert_eq!(hits.map(|hit| hit.map(|(_, hit)| hit.distance)), [Some(1.0), None]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_many<'o>(
        &self,
        rays: &[Ray],
        out: &'o mut [Option<(Face, RayHit)>],
    ) -> Result<&'o mut [Option<(Face, RayHit)>], Error> {
        let out = prefix(out, rays.len())?;
        self.answer(rays, Answers::Nearest(out));
        Ok(out)
    }

    /// Writes to the front of `clear` whether no triangle touches each ray, and returns that part.
    ///
    /// For [`Ray::between`] two points, this is their [`line_of_sight`](Self::line_of_sight). Rays that
    /// run together gain as in [`cast_many`](Self::cast_many).
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Ray};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let guard = [0.0, 2.0, 0.0];
    /// let glances = [[3.0, 1.0, 0.0], [3.0, -1.0, 0.0]].map(|thief| Ray::between(guard, thief));
    /// assert_eq!(level.lines_of_sight(&glances, &mut [false; 2])?, [true, false]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `clear` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn lines_of_sight<'o>(
        &self,
        rays: &[Ray],
        clear: &'o mut [bool],
    ) -> Result<&'o mut [bool], Error> {
        let clear = prefix(clear, rays.len())?;
        self.answer(rays, Answers::Clear(clear));
        Ok(clear)
    }

    #[cfg_attr(not(precompile), inline)]
    fn answer(&self, mut rays: &[Ray], mut answers: Answers) {
        // The origins of a packet lie within a sixteenth of the level, far triangles aside.
        let room = math::min(self.bounds.size().max_abs(), 2.0 * self.near_scale) / 16.0;
        let has_packets = self.backend.lanes() > 1 && self.triangle_count <= MAX_TRIANGLES;
        let mut patience = 1;
        while let Some(first) = rays.first() {
            let is_promising = |last: &Ray| Leader::<f32>::new(first, room).admits(&last.wide());
            let packed = match rays.get(FEWEST - 1) {
                Some(last) if !f32::SHORT_CIRCUIT && has_packets && is_promising(last) => {
                    with_source!(self, stored::EXACT, source => source.cast_packet(self, rays, room, &mut answers))
                }
                _ => Err(0),
            };
            let (Ok(len) | Err(len)) = packed;
            let len = if packed.is_ok() { len } else { patience.max(len).min(rays.len()) };
            patience = if packed.is_ok() { 1 } else { (2 * len).min(MAX_PATIENCE) };

            let Some(done) = rays.split_off(..len) else { return };
            let alone = if packed.is_ok() { &[] } else { done };
            match &mut answers {
                Answers::Nearest(out) => {
                    let out = out.split_off_mut(..len).assured();
                    out.iter_mut().zip(alone).for_each(|(out, ray)| *out = self.cast(ray));
                }
                Answers::Clear(out) => {
                    let out = out.split_off_mut(..len).assured();
                    out.iter_mut().zip(alone).for_each(|(out, ray)| *out = self.is_clear(ray));
                }
            }
        }
    }

    #[inline(always)]
    fn packet<L: Lanes>(
        &self,
        source: &impl TriangleSource,
        rays: &[Ray],
        room: f32,
        answers: &mut Answers,
    ) -> Result<usize, usize> {
        let mut memory = [MaybeUninit::uninit(); BUNDLES];
        let mut bundles = Stack::new(&mut memory);
        let gathered =
            if L::WIDTH > 1 { Packet::<L>::gather(rays, room, &mut bundles) } else { None };
        let packet = gathered.ok_or(0_usize)?;
        if packet.len < FEWEST
            || self.search(source, &packet, bundles.items(), rays, answers).is_break()
        {
            return Err(packet.len);
        }
        let bundles = bundles.items().iter();
        match answers {
            Answers::Nearest(out) => {
                let out = out.get_mut(..packet.len).assured();
                for (bundle, out) in bundles.zip(out.chunks_mut(L::WIDTH)) {
                    bundle.write_hits(self, out);
                }
            }
            Answers::Clear(out) => {
                let out = out.get_mut(..packet.len).assured();
                for (bundle, out) in bundles.zip(out.chunks_mut(L::WIDTH)) {
                    let hits = bundle.hits();
                    out.iter_mut().zip(0..).for_each(|(out, lane)| *out = hits >> lane & 1 == 0);
                }
            }
        }
        Ok(packet.len)
    }
}

pub(super) trait CastsPackets {
    /// Casts the leading `rays` that run together as one packet, and returns their number. If they are better cast one
    /// by one, it writes no answer and returns their number as an error.
    fn cast_packet(
        &self,
        level: &Bsp,
        rays: &[Ray],
        room: f32,
        answers: &mut Answers,
    ) -> Result<usize, usize>;
}

impl<S: TriangleSource> CastsPackets for S {
    #[inline(always)]
    fn cast_packet(
        &self,
        level: &Bsp,
        rays: &[Ray],
        room: f32,
        answers: &mut Answers,
    ) -> Result<usize, usize> {
        dispatch!(level.backend, L => level.packet::<L>(self, rays, room, answers))
    }
}
