//! The calls on batches, and on trees over them.

use widehit::traits::Shape;
use widehit::{
    Aabb, Capsule, Cylinder, Hits, Layers, Obb, Ray, Shapes, Sphere, Vec3, VecBatch, VecTree,
};
use widehit_fuzz::Input;
use widehit_fuzz::support::scenes::{Sample, fields};

use crate::answers::*;
use crate::batch::*;
use crate::results::WH_MAX_NEAREST;
use crate::status::{Outcome, WhStatus};
use crate::tree::pairs::*;
use crate::tree::queries::*;
use crate::tree::*;
use crate::twins::{self, Memory, Stored, cast, opaque, pointer, with};

/// A `WhBatch`, with its fields in reach.
#[derive(Clone, Copy)]
#[repr(C)]
struct Header(u32, u32, [*const f32; 15]);

/// The same for a `WhPairSearch`.
#[repr(C)]
struct Search(*const WhTree, u32, u32, bool);

struct Columns<S: Shape> {
    twin: VecBatch<S>,
    header: Header,
    _blocks: Vec<Box<[f32]>>,
}

impl<S: Sample> Columns<S> {
    /// A few shapes are repeated, so that a short input fills several words.
    fn new(kind: u32, len: u8, input: &mut Input) -> Self {
        let twin: VecBatch<S> = input.shapes(3).into_iter().cycle().take(len.into()).collect();
        let column = |field: usize| twin.iter().map(|shape| fields(&shape)[field]).collect();
        let blocks: Vec<Box<[f32]>> = (0..size_of::<S>() / 4).map(column).collect();
        let starts =
            std::array::from_fn(|at| blocks.get(at).map_or(std::ptr::null(), |it| it.as_ptr()));
        Self { header: Header(kind, twin.len() as u32, starts), twin, _blocks: blocks }
    }
}

struct Scene(Columns<Sphere>, Columns<Aabb>, Columns<Obb>, Columns<Capsule>, Columns<Cylinder>);

impl Scene {
    fn new(lens: [u8; 5], input: &mut Input) -> Self {
        Self(
            Columns::new(1, lens[0], input),
            Columns::new(2, lens[1], input),
            Columns::new(3, lens[2], input),
            Columns::new(4, lens[3], input),
            Columns::new(8, lens[4], input),
        )
    }

    fn shapes(&self, margin: f32) -> Shapes<'_> {
        let shapes = Shapes::new(&self.0.twin, &self.1.twin, &self.2.twin);
        shapes.with_capsules(&self.3.twin).with_cylinders(&self.4.twin).with_margin(margin)
    }

    fn headers(&self) -> Vec<Header> {
        let all: [Header; 5] =
            [self.0.header, self.1.header, self.2.header, self.3.header, self.4.header];
        all.into_iter().filter(|header| header.1 > 0).collect()
    }
}

/// Evaluates `$work` with one of a scene's batches.
macro_rules! with_batch {
    ($scene:ident[$kind:expr], $it:ident => $work:expr) => {
        match ($kind % 5, &$scene) {
            (0, Scene($it, ..)) => $work,
            (1, Scene(_, $it, ..)) => $work,
            (2, Scene(_, _, $it, ..)) => $work,
            (3, Scene(.., $it, _)) => $work,
            (_, Scene(.., $it)) => $work,
        }
    };
}

pub fn batch(input: &mut Input, stored: &Stored) {
    let ([first, second, len, count], margin) = ([(); 4].map(|()| input.byte()), input.float());
    let ((query, shape), (camera, frustum)) = (stored.shape(input), twins::camera(input));
    let (ray, motion): (Ray, Vec3) = (input.shape(), input.vector());
    let scene = Scene::new([len; 5], input);
    let [a, b] = [first, second].map(|kind| with_batch!(scene[kind], it => it.header));
    let [ours, theirs]: [*const WhBatch; 2] = [pointer(Some(&a)), pointer(Some(&b))];

    let (room, mut words) = (usize::from(count % 5), [0_u64; 4]);
    let used: usize = Hits::words_for(a.1 as usize);
    let hits: Outcome = with_batch!(scene[first], it => with!(shape => {
        it.twin.overlaps(&shape, &mut words[..room]).map(drop).map_err(Into::into)
    }));
    expect_each(room, hits.map(|()| words[..used].to_vec()), |out| {
        c!(wh_batch_overlaps(ours, &query, out, room as u32))
    });
    let seen =
        with_batch!(scene[first], it => it.twin.cull(&frustum, &mut words[..room]).map(drop));
    expect_each(room, seen.map(|()| words[..used].to_vec()).map_err(Into::into), |out| {
        c!(wh_batch_cull(ours, &camera, out, room as u32))
    });
    expect(Ok(with_batch!(scene[first], it => found(it.twin.cast(&ray)))), |out| {
        c!(wh_batch_cast(ours, &cast(ray), out))
    });

    let mut touching: Vec<Vec<Field>> = Vec::new();
    with_batch!(scene[first], ours => with_batch!(scene[second], theirs => {
        ours.twin.pairs_with(&theirs.twin).for_each(|a, b| touching.push(all![a as u32, b as u32]));
    }));
    expect_list(count, Ok(touching), |out, room, count| {
        c!(wh_batch_pairs(ours, theirs, out, room, count))
    });

    let pairs: Vec<[u32; 2]> = (0..u32::from(count)).map(|at| [at % 3, at / 2]).collect();
    let motions: Vec<Vec3> = (0..count).map(|at| motion * f32::from(at)).collect();
    let answer = |(&[a, b], &motion): (&[u32; 2], &Vec3)| {
        with_batch!(scene[first], ours => with_batch!(scene[second], theirs => {
            let (a, b) = (ours.twin.get(a as usize)?, theirs.twin.get(b as usize)?);
            let hit = a.sweep_against(motion, &b);
            Some([unnamed(a.separation(&b)), a.manifold(&b, margin).fields(), unnamed(hit)])
        }))
    };
    let answers: Option<Vec<[Vec<Field>; 3]>> = pairs.iter().zip(&motions).map(answer).collect();
    let [gaps, patches, hits] = [0, 1, 2].map(|call| {
        let answers = answers.as_ref().ok_or(WhStatus::WH_BAD_INDEX)?;
        Ok(answers.iter().map(|all| all[call].clone()).collect())
    });
    let (len, count, pairs) = (count.into(), count.into(), pairs.as_ptr().cast());
    expect_each(len, gaps, |out| c!(wh_batch_separations(ours, theirs, pairs, count, out)));
    expect_each(len, patches, |out| {
        c!(wh_batch_manifolds(ours, theirs, pairs, count, margin, out))
    });
    expect_each(len, hits, |out| {
        c!(wh_batch_sweeps(ours, theirs, pairs, count, motions.as_ptr().cast(), out))
    });
}

pub fn trees(input: &mut Input, stored: &Stored) {
    let lens: [u8; 5] = [(); 5].map(|()| input.byte() % 12);
    let (margin, room, parts, part) =
        (f32::from(input.byte() % 4) / 4.0, input.byte(), input.byte() % 4, input.byte() % 4);
    let ((query, shape), (camera, frustum)) = (stored.shape(input), twins::camera(input));
    let (ray, motion, limit): (Ray, Vec3, f32) = (input.shape(), input.vector(), input.float());
    let (own, some): (Option<Layers>, Option<Layers>) =
        (twins::layers(input), twins::layers(input));
    let (before, scene) = (Scene::new(lens, input), Scene::new(lens, input));
    let (shapes, len) = (scene.shapes(margin), before.shapes(margin).len());
    let layers: Option<Vec<Layers>> =
        some.map(|some| (0..len).map(|at| [some, Layers::ALL][at % 2]).collect());

    let (mut tree, mut twin, bytes) = (opaque(), VecTree::new(), wh_tree_bytes(len as u32));
    let (mut memory, tree): (Memory, *mut WhTree) = (Memory::new(bytes), &mut *tree);
    let ([old, new], margins) = ([before.headers(), scene.headers()], before.shapes(margin));
    let first_layers = layers.as_ref().map_or(std::ptr::null(), |all| all.as_ptr().cast());
    ok(c!(wh_tree_init(tree, len as u32, memory.start(), bytes)));
    let status =
        c!(wh_tree_rebuild(tree, old.as_ptr().cast(), old.len() as u32, margin, first_layers));
    let built = match &layers {
        Some(layers) => twin.rebuild_layered(&margins, layers),
        None => twin.rebuild(&margins),
    };
    expect_status(&built.map_err(Into::into), status);
    let status =
        c!(wh_tree_refit(tree, new.as_ptr().cast(), new.len() as u32, margin, std::ptr::null()));
    let refitted: Outcome = twin.refit(&shapes).map_err(Into::into);
    expect_status(&refitted, status);
    if refitted.is_err() {
        return;
    }
    expect(Ok(twin.should_rebuild()), |out| c!(wh_tree_should_rebuild(tree, out)));

    let (is_between, bounds_only) = (room % 2 == 1, room % 3 == 1);
    let search = Search(
        if is_between { tree } else { std::ptr::null() },
        parts.into(),
        part.into(),
        bounds_only,
    );
    let all = if is_between { twin.pairs_with(&twin) } else { twin.pairs() };
    let (mut pairs, mut contacts) = (Vec::new(), Vec::new());
    let listed: Outcome =
        all.split(parts.into()).nth(part.into()).ok_or(WhStatus::WH_BAD_INDEX).map(|part| {
            let exact = if bounds_only {
                part.clone()
            } else {
                part.clone().touching_between(&shapes, &shapes).unwrap()
            };
            exact.for_each(|a, b| pairs.push(all![a as u32, b as u32]));
            let manifolds = part.manifolds_between(&shapes, &shapes).unwrap();
            manifolds.for_each(|a, b, it| contacts.push(all![a, b, *it]));
        });
    expect_list(room, listed.map(|()| pairs), |out, room, count| {
        c!(wh_tree_pairs(tree, pointer(Some(&search)), out, room, count))
    });
    expect_list(room, listed.map(|()| contacts), |out, room, count| {
        c!(wh_tree_contacts(tree, pointer(Some(&search)), out, room, count))
    });

    macro_rules! within {
        ($query:expr) => {
            own.map_or($query, |own| $query.with_layers(own))
        };
    }
    let (own_layers, mut touched, mut seen) = (pointer(own.as_ref()), Vec::new(), Vec::new());
    let listed: Outcome = with!(shape => {
        within!(twin.query(&shape)).touching(&shapes).unwrap().for_each(|at| touched.push(at as u32));
        Ok(())
    });
    expect_list(room, listed.map(|()| touched), |out, room, count| {
        c!(wh_tree_overlaps(tree, own_layers, &query, out, room, count))
    });
    within!(twin.cull(&frustum)).for_each(|at| seen.push(at as u32));
    expect_list(room, Ok(seen), |out, room, count| {
        c!(wh_tree_cull(tree, own_layers, &camera, out, room, count))
    });
    expect(Ok(found(within!(twin.query(&ray)).cast(&shapes).unwrap())), |out| {
        c!(wh_tree_cast(tree, own_layers, &cast(ray), out))
    });
    let hit = with!(shape => Ok(within!(twin.query(&shape)).sweep(motion, &shapes).unwrap()));
    expect(hit.map(found), |out| c!(wh_tree_sweep(tree, own_layers, &query, cast(motion), out)));
    let room: u8 = room % (WH_MAX_NEAREST as u8 + 1);
    let mut slots = vec![None; room.into()];
    let nearest = with!(shape => {
        let nearest = within!(twin.query(&shape)).nearest_shapes(&shapes, limit, &mut slots);
        Ok(nearest.unwrap().iter().copied().map(found).collect())
    });
    expect_list(room, nearest, |out, room, count| {
        c!(wh_tree_nearest(tree, own_layers, &query, limit, out, room, count))
    });
}
