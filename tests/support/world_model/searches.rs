//! Checks a view's searches against each collider in turn.

use widehit::{AnyShape, Handle, Layers, Manifold, Ray, Vec3, WorldView};

use super::{CUBE, Choose, Model, Name, Thing, bounds};
use crate::support::level_checks::has_landed;
use crate::support::scenes::central_frustum;

impl Model {
    /// Each kind of search, with a filter.
    pub fn search(&self, view: WorldView, from: &mut impl Choose, reach: usize) {
        let (mut shapes, query) = (self.shapes(), Thing::new(from, 5, reach));
        let skipped = [(); 3].map(|()| {
            self.things.keys().nth(from.below(self.things.len() + 1)).copied().unwrap_or_default()
        });
        let (mask, motion) = (from.below(2) as u32, from.point(reach));
        let mut view = skipped.into_iter().fold(view, WorldView::skipping).ignoring(mask);
        if query.layers != Layers::ALL {
            view = view.with_layers(query.layers);
            shapes.retain(|it| query.layers.interacts_with(it.3));
        }
        shapes.retain(|it| !skipped.contains(&it.0));
        if self.has_margins {
            let group = from.below(3) as u32;
            view = view.skipping_group(group);
            shapes.retain(|it| group == 0 || self.things[&it.0].group != group);
        }
        let unwanted = from.below(8) as u64;
        let filter = |handle, word| self.things[&handle].word == word && word % 4 != unwanted;
        view = view.with_filter(&filter);
        shapes.retain(|it| self.things[&it.0].word % 4 != unwanted);
        let mut filtered = CUBE.ignoring(mask);
        if from.below(3) == 0 {
            (view, filtered) = (view.ignoring_backs(), filtered.ignoring_backs());
        }
        for (handle, shape, ..) in &mut shapes {
            let Thing { kind, center, half, rotation, .. } = self.things[handle];
            *shape = if kind == 5 {
                AnyShape::Level(filtered.placed(center, rotation, 2.0 * half.x))
            } else {
                *shape
            };
        }
        /// What each collider answers, in the order of a key and then of the handles.
        macro_rules! answers {
            ($convex:ident => $test:expr, $level:ident => $on_level:expr, $found:pat_param => $key:expr) => {{
                let mut all = Vec::from_iter(shapes.iter().filter_map(|(handle, shape, ..)| {
                    with_convex!(shape, $convex => $test.map(|it| ((*handle, None), it)),
                        $level => $on_level.map(|(face, it)| ((*handle, Some(face)), it)))
                }));
                let key = |&(_, $found): &(Name, _)| $key;
                all.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
                all
            }};
        }
        let name = |part: widehit::Part| (part.collider, part.face);

        let ray =
            Ray::new(query.center, motion).with_max_distance([1.0, f32::INFINITY][from.below(2)]);
        let hits = answers!(it => ray.cast(it), level => level.cast(&ray),
            hit => widehit::RayHit::clone(&hit).distance);
        assert_eq!(
            view.cast(&ray).map(|(part, hit)| (name(part), hit)),
            hits.first().copied(),
            "{ray:?}"
        );
        assert!(
            ray.max_distance != 1.0
                || view.line_of_sight(ray.origin, ray.at(1.0)) == hits.is_empty()
        );

        let mut all = Vec::new();
        for (handle, shape, ..) in &shapes {
            with_convex!(shape, it => all.extend(ray.cast(it).map(|hit| ((*handle, None), hit))), level => {
                let hits = level.cast_all(&ray, &mut [None; 12]).unwrap().to_vec();
                all.extend(hits.into_iter().flatten().map(|(face, hit)| ((*handle, Some(face)), hit)));
            });
        }
        all.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let found = view.cast_all(&ray, &mut vec![None; all.len()]).unwrap().to_vec();
        assert_eq!(
            Vec::from_iter(found.into_iter().flatten().map(|(part, hit)| (name(part), hit))),
            all,
            "{ray:?}"
        );

        let spread = |at: u8| Vec3::new(f32::from(at % 9), 0.0, f32::from(at / 9)) / 64.0;
        let rays = Vec::from_iter(
            (0..from.below(80) as u8).map(|at| Ray { direction: motion + spread(at), ..ray }),
        );
        let alone = Vec::from_iter(rays.iter().map(|ray| view.cast(ray)));
        assert_eq!(view.cast_many(&rays, &mut [None; 80]).unwrap(), alone, "{ray:?}");
        let clear = Vec::from_iter(alone.iter().map(Option::is_none));
        assert_eq!(view.lines_of_sight(&rays, &mut [false; 80]).unwrap(), clear, "{ray:?}");

        let (limit, mut nearest) =
            ([0.0, 1.5, f32::INFINITY][from.below(3)], vec![None; from.below(6)]);
        let mut parts = vec![Default::default(); shapes.len()];
        with_convex!(&query.shape(), own => {
            let hits = answers!(it => own.sweep_against(motion, it).map(|hit| (hit.time, -hit.depth, hit.normal)),
                level => level.sweep(own, motion).map(|(face, hit)| (face, (hit.time, -hit.depth, hit.normal))),
                (time, depth, _) => (f32::clone(&time), f32::clone(&depth)));
            let found = view.sweep(own, motion).map(|(part, hit)| (name(part), (hit.time, -hit.depth, hit.normal)));
            let is_landed = found.zip(hits.first()).is_some_and(|((name, (time, depth, normal)), (first, alone))| {
                (name, time, depth) == (*first, alone.0, alone.1) && has_landed(normal, alone.2, motion)
            });
            assert!(found == hits.first().copied() || is_landed, "{own:?} {motion:?} {found:?} {hits:?}");

            let mut gaps = answers!(it => own.separation(it),
                level => level.nearest(own, limit),
                gap => widehit::Separation::clone(&gap).distance);
            for &(found, gap) in &gaps {
                assert_eq!(view.separation(own, found.0).map(|(part, gap)| (name(part), gap)), Some((found, gap)));
            }
            for handle in self.things.keys().filter(|&&handle| shapes.iter().all(|it| it.0 != handle)) {
                assert_eq!(view.separation(own, *handle), None);
            }
            gaps.retain(|(_, gap)| gap.distance <= limit);
            gaps.truncate(nearest.len());
            let found = view.nearest(own, limit, &mut nearest).iter().flatten().map(|&(part, gap)| (name(part), gap));
            assert_eq!(Vec::from_iter(found), gaps, "{own:?}");

            let mut touched = answers!(it => own.intersects(it).then_some(()),
                level => level.query(own).try_for_each(std::ops::ControlFlow::Break).break_value()
                    .map(|face| (face, ())),
                () => 0);
            touched.retain(|((handle, _), ())| own.aabb().intersects(&bounds(&self.things[handle].shape())));
            let found = view.overlapping(own, &mut parts).unwrap().iter().map(|&part| (name(part), ()));
            assert_eq!(Vec::from_iter(found), touched, "{own:?}");
            assert_eq!(view.overlaps(own), !touched.is_empty());

            let mut patches: Vec<(Name, Manifold)> = Vec::new();
            for (handle, shape, ..) in &shapes {
                with_convex!(shape, it => patches.extend(it.manifold(own, limit).map(|it| ((*handle, None), it))),
                    level => level.contacts(own, limit)
                        .for_each(|face, it| patches.push(((*handle, Some(face)), *it))));
            }
            let (contacts, mut found) = (view.contacts(own, limit), Vec::new());
            contacts.for_each(|part, patch| found.push((name(part), *patch)));
            let is_alone = |((handle, _), _): &&(Name, Manifold)| self.is_alone(*handle, None);
            assert!(found.iter().filter(is_alone).eq(patches.iter().filter(is_alone)), "{own:?} {found:?} {patches:?}");
            assert_eq!((contacts.count(), contacts.any()), (found.len(), !patches.is_empty()), "{own:?} {patches:?}");
            let patches = found;

            let any = &query.shape();
            assert_eq!(view.sweep(any, motion), view.sweep(own, motion));
            assert_eq!(view.nearest(any, limit, &mut [None; 3]), view.nearest(own, limit, &mut [None; 3]));
            assert_eq!(view.overlapping(any, &mut parts).unwrap().len(), touched.len());
            assert_eq!(view.contacts(any, limit).count(), patches.len());
        }, _ => unreachable!());

        let frustum =
            central_frustum(reach as f32).transform(widehit::Affine::from_translation(motion));
        let kept = Vec::from_iter(shapes.iter().filter(|it| frustum.keeps(&it.2)).map(|it| it.0));
        assert_eq!(view.cull(&frustum, &mut vec![Handle::default(); kept.len()]).unwrap(), kept);
    }
}
