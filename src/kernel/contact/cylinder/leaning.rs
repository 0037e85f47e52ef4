//! The candidate normals of a cylinder against another: those of the caps, of the two sides, and then those of `rims`.

use super::patch::Patch;
use super::search::{Facing, Partner, Search};
use crate::kernel::cylinder::{Upright, radial, sign};
use crate::kernel::line::Line;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::shape::WideCylinder;

/// A cylinder in the frame of another.
#[derive(Clone, Copy)]
pub(super) struct Leaning<L> {
    pub center: Wide3<L>,
    pub half_height: L,
    pub radius: L,
    /// The unit direction, across the z axis, in which the axis leans. `sine` and `cosine` are those of its angle from
    /// z, which is at most a quarter turn.
    pub heading: Wide3<L>,
    pub sine: L,
    pub cosine: L,
    /// Minus one if the cylinder's stored axis was reversed to point up, and otherwise one. Its ends are numbered along
    /// the stored axis.
    sense: L,
}

impl<L: Lanes> Leaning<L> {
    #[inline(always)]
    pub(super) fn new(
        &WideCylinder { center, half_height, radius, axis }: &WideCylinder<L>,
    ) -> Self {
        let (heading, sine) = radial(axis * sign(axis.z));
        Self {
            center,
            half_height,
            radius,
            heading,
            sine,
            cosine: axis.z.abs(),
            sense: sign(axis.z),
        }
    }

    #[inline(always)]
    pub(super) fn in_plane(&self, ahead: L, z: L) -> Wide3<L> {
        Wide3 { z, ..self.heading * ahead }
    }

    #[inline(always)]
    pub(super) fn axis(&self) -> Wide3<L> {
        self.in_plane(self.sine, self.cosine)
    }

    /// The unit directions of two diameters: the one perpendicular to both cylinders' axes, pointing toward this
    /// cylinder, and the one in the plane of those axes.
    #[inline(always)]
    pub(super) fn diameters(&self) -> [Wide3<L>; 2] {
        let beside = Wide3::new(-self.heading.y, self.heading.x, L::zero());
        [self.center.faced_by(beside), self.in_plane(self.cosine, -self.sine)]
    }

    /// The axes of this cylinder's own frame: its two `diameters`, and then its axis.
    #[inline(always)]
    fn axes(&self) -> [Wide3<L>; 3] {
        let [beside, ahead] = self.diameters();
        [beside, ahead, self.axis()]
    }

    #[inline(always)]
    fn upright(&self) -> Upright<L> {
        Upright { half_height: self.half_height, radius: self.radius }
    }
}

impl<L: Lanes> Partner<L> for Leaning<L> {
    #[inline(always)]
    fn lowest(&self, direction: Wide3<L>) -> Wide3<L> {
        let axes = self.axes();
        self.center - self.upright().support(direction.along(&axes)).combine(&axes)
    }

    #[inline(always)]
    fn nearest(&self, point: Wide3<L>) -> Wide3<L> {
        let axes = self.axes();
        self.center + self.upright().clamp((point - self.center).along(&axes)).combine(&axes)
    }

    #[inline(always)]
    fn reach(&self) -> L {
        self.center.max_abs() + self.half_height + self.radius
    }

    #[inline(always)]
    fn moved(&self, offset: Wide3<L>) -> Self {
        Self { center: self.center + offset, ..*self }
    }

    #[inline(always)]
    fn facing(&self, axis: Wide3<L>) -> Wide3<L> {
        self.center.faced_by(axis)
    }

    #[inline(always)]
    fn propose(&self, search: &mut Search<L>) {
        let (zero, one, [beside, _]) = (L::zero(), L::splat(1.0), self.diameters());
        search.offer_cap(self);
        search.offer_face(self, self.facing(self.axis()));
        // Two sides meet beside the nearest points of the axes.
        let (own, half) =
            (Wide3::new(zero, zero, search.own.half_height), self.axis() * self.half_height);
        let ([_, fraction], between) =
            Line::new(own + own).nearest_to_edge(self.center - half + own, &Line::new(half + half));
        let on_axis = self.center + half * (fraction + fraction - one);
        search.offer(self, beside, on_axis - beside * self.radius);
        let away = radial(between).0;
        search.offer(self, away, self.nearest(on_axis - away * self.radius));

        if !search.is_done() {
            super::rims::propose(self, search);
        }
    }

    #[inline(always)]
    fn outline(&self, patch: &mut Patch<L>, _: L) {
        let (toward, half) =
            (-patch.normal().faced_by(self.axis()), self.axis() * (self.half_height * self.sense));
        let stands = super::patch::is_standing(toward.dot(patch.normal()));
        if !stands.none() {
            patch.add_disc(self.center + toward * self.half_height, toward, self.radius, stands);
        }
        if !(!stands).none() {
            patch.add_rod(
                [self.center - half, self.center + half, self.axis()],
                self.radius,
                !stands,
            );
        }
    }
}
