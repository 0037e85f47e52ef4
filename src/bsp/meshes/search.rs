//! The pairs of triangles of two levels that touch, or are nearest.
//!
//! The level with more triangles is the *host*, and the other is the *guest*. Two unpacked trees are [walked
//! together](crate::bsp::unpack::TreePair). Otherwise each of the guest's triangles that is near the host's bounds is a
//! query of the host.

use core::ops::ControlFlow;

use crate::batch::{Batch, Bits};
use crate::bsp::candidates::Candidates;
use crate::bsp::format::MAX_COORDINATE;
use crate::bsp::path::padded;
use crate::bsp::source::Group;
use crate::bsp::unpack::TreePair;
use crate::bsp::{Bsp, Face, PlacedBsp, volumes};
use crate::contact::Separation;
use crate::kernel::{Body, least_distance, least_triangle_distance, triangle_triangle};
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::tolerance::{GENEROUS, ROUNDING, TOLERANCE};
use crate::math::{self, Placement};
use crate::narrow::{FindSeparation, ask};
use crate::shape::{Aabb, Layout, Triangle, WideTriangle};

/// A callback for a pair of triangles, one of each level, in the order in which the caller gave the levels.
pub(super) type VisitPair<'a> = &'a mut dyn FnMut([Face; 2]) -> ControlFlow<()>;

pub(super) struct Meshes<'a> {
    host: &'a Bsp<'a>,
    guest: &'a Bsp<'a>,
    /// The place of the guest in the host's frame, and the reverse.
    others: [Placement; 2],
    host_in_world: Placement,
    is_host_first: bool,
}

/// A triangle of the guest, in the host's frame.
struct GuestTriangle {
    face: Face,
    triangle: Triangle,
    /// A distance by which overlap tests grow the triangle, to cover the rounding of its transform into
    /// the host's frame.
    growth: f32,
}

impl Meshes<'_> {
    /// Runs `work` on the two levels, with the one that has more triangles as the host. Returns the default if
    /// either level is empty.
    #[inline]
    pub(super) fn with<R: Default>(
        [first, second]: [&PlacedBsp; 2],
        work: impl FnOnce(&Meshes) -> R,
    ) -> R {
        let is_host_first = first.triangle_count() >= second.triangle_count();
        let (host, guest) = if is_host_first { (first, second) } else { (second, first) };
        if host.is_empty() || guest.is_empty() {
            return R::default();
        }
        let (at, other) = (host.placement, guest.placement);
        let others = [other.seen_from(&at), at.seen_from(&other)];
        host.options.apply(host.level, |host| {
            guest.options.apply(guest.level, |guest| {
                work(&Meshes { host, guest, others, host_in_world: at, is_host_first })
            })
        })
    }

    #[cfg_attr(not(precompile), inline)]
    pub(super) fn each_touching(&self, visit: VisitPair) -> ControlFlow<()> {
        let Some(trees) = self.trees() else {
            return self.each_of_guest(0.0, &mut |brought| self.search_host(brought, visit));
        };
        dispatch!(self.host.backend, L => {
            self.walk::<L>(&trees, 0.0, inlined!(|brought, group| {
                for lane in Bits((self.touch(brought, &group.triangles()) & group.live).bits().into()) {
                    if let Some(face) = self.host.face_in(group, lane) {
                        visit(self.in_order(face, brought.face))?;
                    }
                }
                ControlFlow::Continue(0.0)
            }))
        })
    }

    #[cfg_attr(not(precompile), inline)]
    pub(super) fn nearest(&self, max_distance: f32) -> Option<([Face; 2], Separation)> {
        // The limit is in the host's units and rounded up, so the result is checked against `max_distance` at the end.
        let limit = math::max(0.0, max_distance) / self.host_in_world.scale * (1.0 + ROUNDING);
        let mut nearest = Nearest { limit, found: None };
        let _ = match self.trees() {
            _ if limit.is_nan() => return None,
            Some(trees) => dispatch!(self.host.backend, L => {
                self.walk::<L>(&trees, limit, inlined!(|brought, group| {
                    self.measure_group(brought, group, &mut nearest);
                    ControlFlow::Continue(nearest.limit)
                }))
            }),
            None => self.each_of_guest(limit, &mut |brought| {
                self.measure_host(brought, &mut nearest);
                ControlFlow::Continue(())
            }),
        };
        let (faces, found) = nearest.found?;
        Some((faces, found.placed(&self.host_in_world)))
            .filter(|(_, it)| it.distance <= max_distance)
    }

    #[inline(always)]
    fn trees(&self) -> Option<TreePair<'_>> {
        (self.host.unpacked.is_used() && self.guest.unpacked.is_used())
            .then_some(TreePair { levels: [self.host, self.guest], others: &self.others })
    }

    #[inline(always)]
    fn in_order<T>(&self, of_host: T, of_guest: T) -> [T; 2] {
        if self.is_host_first { [of_host, of_guest] } else { [of_guest, of_host] }
    }

    /// Transforms the guest's `triangles` into the host's frame, and returns them with a bound on each
    /// one's rounding error.
    #[inline(always)]
    fn brought<L: Lanes>(&self, triangles: &WideTriangle<L>) -> (WideTriangle<L>, L) {
        let Placement { position, axes: [x, y, z], scale } = self.others[0];
        if self.others[0].is_identity() {
            return (*triangles, L::zero());
        }
        let axes = [Wide3::splat(x), Wide3::splat(y), Wide3::splat(z)];
        let moved =
            inlined!(|it: Wide3<L>| it.scale(scale).combine(&axes) + Wide3::splat(position));
        let (a, b, c) = (moved(triangles.a), moved(triangles.b), moved(triangles.c));
        let brought = WideTriangle { a, b, c };
        (brought, (triangles.max_abs().scale(scale) + brought.max_abs()).scale(ROUNDING))
    }

    #[inline(always)]
    fn touch<L: Lanes>(&self, brought: &GuestTriangle, hosts: &WideTriangle<L>) -> L::Mask {
        let [a, b] = self.in_order(*hosts, brought.triangle.wide());
        triangle_triangle(&a, &b, L::splat(brought.growth))
    }

    #[cfg_attr(not(precompile), inline)]
    fn separation(
        &self,
        brought: &GuestTriangle,
        host: &Triangle,
        limit: f32,
    ) -> Option<Separation> {
        let [a, b] = self.in_order(host, &brought.triangle);
        ask(FindSeparation(limit), a, b)
    }
}

/// The nearest pair so far, in the host's frame.
struct Nearest {
    /// Pairs that are farther apart than this distance are skipped. It is never negative.
    limit: f32,
    found: Option<([Face; 2], Separation)>,
}

impl Nearest {
    #[inline]
    fn offer(&mut self, faces: [Face; 2], gap: Separation) {
        if self.found.is_none_or(|(best, found)| (gap.distance, faces) < (found.distance, best)) {
            self.limit = math::min(math::max(gap.distance, 0.0), self.limit);
            self.found = Some((faces, gap));
        }
    }
}

/// The search for two unpacked levels, which walks both trees together.
impl Meshes<'_> {
    /// Calls `meet` for each triangle of the guest with each group of the host's triangles that may be within `limit`
    /// of it. `meet` returns the limit for the rest of the walk.
    #[inline(always)]
    fn walk<L: Lanes>(
        &self,
        trees: &TreePair,
        mut limit: f32,
        mut meet: impl FnMut(&GuestTriangle, &Group<L>) -> ControlFlow<(), f32>,
    ) -> ControlFlow<()> {
        trees.near_leaves::<L>(
            limit,
            inlined!(|[host, guest]| {
                trees.groups::<L>(
                    1,
                    &guest,
                    inlined!(|guests| {
                        let (triangles, growth) = self.brought(&guests.triangles());
                        let bounds = padded(triangles.bounds());
                        let distances =
                            least_distance(&host.bounds.wide(), &bounds, growth + growth);
                        for lane in
                            Bits((guests.live & distances.le(L::splat(limit))).bits().into())
                        {
                            let Some(face) = self.guest.face_in(guests, lane) else { continue };
                            let WideTriangle { a, b, c } = triangles;
                            let triangle =
                                Triangle { a: a.lane(lane), b: b.lane(lane), c: c.lane(lane) };
                            let brought =
                                GuestTriangle { face, triangle, growth: growth.lane(lane) };
                            trees.groups::<L>(
                                0,
                                &host,
                                inlined!(|hosts| {
                                    limit = meet(&brought, hosts)?;
                                    ControlFlow::Continue(())
                                }),
                            )?;
                        }
                        ControlFlow::Continue(())
                    }),
                )?;
                ControlFlow::Continue(Some(limit))
            }),
        )
    }

    #[inline(always)]
    fn measure_group<L: Lanes>(
        &self,
        brought: &GuestTriangle,
        group: &Group<L>,
        nearest: &mut Nearest,
    ) {
        let (hosts, guest) = (group.triangles(), brought.triangle.wide::<L>());
        let apart = least_distance(&padded(guest.bounds()), &padded(hosts.bounds()), L::zero());
        let mut open = group.live & apart.le(L::splat(nearest.limit));
        if open.none() {
            return;
        }
        let apart = least_triangle_distance(&hosts, &guest).max(apart);
        // Measure the lane with the least lower bound first, since its distance rules out most of the others.
        loop {
            open = open & apart.le(L::splat(nearest.limit));
            if open.none() {
                return;
            }
            let lowest = L::select(open, apart, L::splat(f32::INFINITY)).least();
            for lane in Bits((open & apart.le(lowest)).bits().into()) {
                let host = Triangle {
                    a: hosts.a.lane(lane),
                    b: hosts.b.lane(lane),
                    c: hosts.c.lane(lane),
                };
                if let Some(face) = self.host.face_in(group, lane)
                    && let Some(gap) = self.separation(brought, &host, nearest.limit)
                {
                    nearest.offer(self.in_order(face, brought.face), gap);
                }
            }
            open = open & apart.gt(lowest);
        }
    }
}

/// The search for any two levels, which queries the host with one of the guest's triangles at a time.
impl Meshes<'_> {
    /// Visits the triangles of the guest that may be within `limit` of the host's bounds.
    #[cfg_attr(not(precompile), inline)]
    fn each_of_guest(
        &self,
        limit: f32,
        visit: &mut dyn FnMut(&GuestTriangle) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [to_host, to_guest] = &self.others;
        let (host, guest) = (self.host.aabb(), to_host.world_bounds(&self.guest.aabb()));
        let reach = limit * GENEROUS + (host.max_abs() + guest.max_abs()) * TOLERANCE;
        let near_guest = guest.inflated(reach);
        if !volumes::search(self.host, &near_guest, None) {
            return ControlFlow::Continue(());
        }
        let region = match reach <= MAX_COORDINATE {
            true => to_guest.world_bounds(&host.inflated(reach)),
            false => Aabb::EVERYWHERE,
        };
        let stop = &mut |face: Face| {
            self.guest.triangle(face.index).is_some_and(|triangle| {
                let (triangle, growth) = self.brought::<f32>(&triangle.wide());
                visit(&GuestTriangle { face, triangle: Triangle::from_wide(triangle), growth })
                    .is_break()
            })
        };
        match volumes::search(self.guest, &region, Some(stop)) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    #[cfg_attr(not(precompile), inline)]
    fn search_host(&self, brought: &GuestTriangle, visit: VisitPair) -> ControlFlow<()> {
        let touched = |candidates: &Candidates| {
            let mut touched = 0;
            dispatch!(self.host.backend, L => candidates.for_each_group::<L>(inlined!(|hosts, live, first| {
                touched |= (self.touch(brought, hosts) & live).bits() << first;
            })));
            Bits(touched.into())
        };
        let stop = &mut |face: Face| visit(self.in_order(face, brought.face)).is_break();
        let bounds = brought.triangle.aabb().inflated(2.0 * brought.growth);
        match self.host.find_touched(&bounds, &touched, Some(stop)) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    #[cfg_attr(not(precompile), inline)]
    fn measure_host(&self, brought: &GuestTriangle, nearest: &mut Nearest) {
        let limit = nearest.limit;
        let separations =
            |hosts: &Batch<Triangle>, wanted: Bits, found: &mut [Option<Separation>]| {
                for at in wanted {
                    if let (Some(host), Some(found)) = (hosts.get(at), found.get_mut(at))
                        && least_triangle_distance::<f32>(&host.wide(), &brought.triangle.wide())
                            <= limit
                    {
                        *found = self.separation(brought, &host, limit);
                    }
                }
            };
        if let Some((face, gap)) =
            self.host.nearest_to(&brought.triangle.aabb(), &separations, limit)
        {
            nearest.offer(self.in_order(face, brought.face), gap);
        }
    }
}
