//! Rays through a level.

use core::ops::ControlFlow;

use super::traverse::Path;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::error::{Error, prefix};
use crate::kernel::{Aim, RayHit};
use crate::lanes::{Lanes, Mask, dispatch};
use crate::math::Vec3;
use crate::shape::{Layout, Ray};

impl Bsp<'_> {
    /// The first triangle that `ray` touches, and where. Ties go to the lowest index.
    ///
    /// No ray slips between triangles that share an edge or a vertex.
    pub fn cast(&self, ray: &Ray) -> Option<(Face, RayHit)> {
        let (face, distance, normal) = self.trace(ray, false)?;
        Some((face, RayHit::new(ray, distance, normal)))
    }

    /// [`cast`](Self::cast)s each ray, writes the results to the front of `out`, and returns that part.
    ///
    /// # Errors
    /// If `out` is shorter than `rays`.
    pub fn cast_many<'o>(
        &self,
        rays: &[Ray],
        out: &'o mut [Option<(Face, RayHit)>],
    ) -> Result<&'o mut [Option<(Face, RayHit)>], Error> {
        let out = prefix(out, rays.len())?;
        out.iter_mut().zip(rays).for_each(|(result, ray)| *result = self.cast(ray));
        Ok(out)
    }

    /// Whether no triangle touches the segment between two points, its ends included.
    ///
    /// A segment with a NaN is empty, and nothing touches it.
    pub fn line_of_sight(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.trace(&Ray::between(from, to), true).is_none()
    }

    #[inline(never)]
    fn trace(&self, ray: &Ray, any_will_do: bool) -> Option<(Face, f32, Vec3)> {
        dispatch!(self.backend, L => self.trace_in::<L>(ray, any_will_do))
    }

    #[inline(always)]
    fn trace_in<L: Lanes>(&self, ray: &Ray, any_will_do: bool) -> Option<(Face, f32, Vec3)> {
        let (path, aim) = (Path::new(self, ray, Vec3::ZERO), Aim::<L>::new(&ray.wide()));
        let (mut nearest, mut least, mut normal) = (None::<Face>, path.end, Vec3::ZERO);
        let _ = self.groups::<L, ()>(
            &path,
            #[inline(always)]
            |group| {
                let (hit, distances, normals) = aim.cast(&group.triangles, group.live);
                for lane in Bits((hit & distances.le(L::splat(least))).bits().into()) {
                    let (face, distance) = (self.face_in(group, lane), distances.lane(lane));
                    if face.is_some() && (nearest.is_none() || (distance, face) < (least, nearest))
                    {
                        (nearest, least, normal) = (face, distance, normals.lane(lane));
                    }
                }
                if any_will_do && nearest.is_some() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(least)
                }
            },
        );
        Some((nearest?, least, normal))
    }
}
