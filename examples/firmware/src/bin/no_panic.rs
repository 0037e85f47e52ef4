//! Every query, on inputs that the compiler cannot see. It is only linked, never run: the library's
//! panic handler makes the link fail if any of them can panic.
//!
//! It is linked for the board, which is scalar, and for Linux, which brings in the lanes.

#![no_std]
#![no_main]

use core::hint::black_box as opaque;

use widehit::traits::{
    Bounded, Collider, Collides, Contains, Convex, Intersects, Mover, Shape, Target, Transform,
    Volume,
};
use widehit::*;
use widehit_firmware as _;

fn any<S: Shape>() -> S {
    opaque(S::zeroed())
}

fn batch<S: Shape>() -> Batch<'static, S> {
    opaque(Batch::default())
}

fn buffer<T>() -> &'static mut [T] {
    opaque(&mut [])
}

fn pair<Q: Shape + Intersects<S>, S: Shape>() {
    let (query, queries, shapes) = (any::<Q>(), batch::<Q>(), batch::<S>());
    opaque((
        shapes.overlaps(&query, buffer()).map(|hits| hits.ones().count()).ok(),
        shapes.indices(&query, buffer()).ok(),
    ));
    opaque((
        shapes.any(&query),
        shapes.first(&query),
        shapes.count(&query),
        queries.any_pair(&shapes),
    ));
    opaque((
        queries.overlaps_pairwise(&shapes, buffer()).ok(),
        queries.overlaps_any(&shapes, buffer()).ok(),
    ));
    let pairs = queries.pairs_with(&shapes);
    pairs.for_each(|a, b| _ = opaque((a, b)));
    opaque((pairs.fill(buffer()).ok(), pairs.count()));
    opaque((queries.filter_pairs(&shapes, buffer()).ok(), shapes.slice(opaque(1)..opaque(2)).ok()));
}

fn contain<O: Shape + Contains<I>, I: Shape>() {
    opaque((
        batch::<O>().classify(&any::<I>(), buffer()).ok(),
        batch::<I>().classify_in(&any::<O>(), buffer()).ok(),
    ));
}

fn volume<V>(level: &Bsp)
where
    V: Volume + Target + Transform + Bounded,
    V: Contains<Sphere> + Contains<Aabb> + Contains<Obb> + Contains<Triangle> + Contains<Vec3>,
    V: Contains<Capsule> + Contains<Cylinder>,
{
    let (shapes, out) = (batch::<V>(), &mut opaque(ArrayBatch::<V, 4>::new()));
    pair::<V, Obb>();
    contain::<V, Sphere>();
    contain::<V, Aabb>();
    contain::<V, Obb>();
    contain::<V, Triangle>();
    contain::<V, Vec3>();
    contain::<V, Capsule>();
    contain::<V, Cylinder>();
    opaque((
        shapes.cull(&any(), buffer()).ok(),
        shapes.cull_classes(&any(), buffer()).ok(),
        shapes.cast(&any()),
    ));
    opaque((
        shapes.sides(&any(), buffer()).ok(),
        shapes.clearances(&any::<Sphere>(), buffer()).ok(),
    ));
    opaque((
        shapes.least_clearance(&any::<Vec3>()),
        shapes.transform_into(opaque(Affine::IDENTITY), out).ok(),
    ));
    opaque(
        shapes.closest_points_into(any::<Vec3>(), &mut opaque(ArrayBatch::<Vec3, 4>::new())).ok(),
    );
    opaque(
        shapes.swept_aabbs_into(&batch(), 1.0, 0.0, &mut opaque(ArrayBatch::<Aabb, 4>::new())).ok(),
    );
    opaque((
        out,
        level.query(&any::<V>()).fill(buffer()).ok(),
        level.overlaps(&shapes, buffer()).ok(),
    ));
}

fn mover<M: Mover>(level: &Bsp) {
    let walk = opaque(Walk::new(any::<Vec3>()).with_max_slope(opaque(0.8)));
    let moved = level.walk(&any::<M>(), any::<Vec3>(), &walk);
    opaque((level.sweep(&any::<M>(), any::<Vec3>()), moved, moved.clip(any::<Vec3>())));
}

fn contacts<A: Collides<B>, B: Shape>() {
    let (a, b, mine, theirs) = (any::<A>(), any::<B>(), batch::<A>(), batch::<B>());
    let (margin, motion, motions) = (opaque(0.0), any::<Vec3>(), batch::<Vec3>());
    opaque((
        a.separation(&b),
        a.manifold(&b, margin).map(|patch| patch.points().len()),
        a.sweep_against(motion, &b),
    ));
    opaque((
        theirs.separations(&a, buffer()).ok(),
        theirs.manifolds(&a, margin, buffer()).ok(),
        theirs.sweeps(&a, motion, buffer()).ok(),
    ));
    opaque((
        mine.separations_pairwise(&theirs, buffer()).ok(),
        mine.separations_indexed(&theirs, buffer(), buffer()).ok(),
    ));
    opaque((
        mine.manifolds_pairwise(&theirs, margin, buffer()).ok(),
        mine.manifolds_indexed(&theirs, buffer(), margin, buffer()).ok(),
    ));
    opaque((
        mine.sweeps_pairwise(&motions, &theirs, buffer()).ok(),
        mine.sweeps_indexed(&motions, &theirs, buffer(), buffer()).ok(),
    ));
}

fn collider<S: Collider>(level: &Bsp) {
    let (shape, limit, shapes) = (any::<S>(), opaque(0.0), opaque(Shapes::default()));
    contacts::<S, Triangle>();
    level.contacts(&shape, limit).for_each(|face, patch| _ = opaque((face, patch)));
    opaque(level.contacts(&shape, limit).merged().count());
    let tree = opaque(Tree::new_in(buffer()));
    let query = tree.query(&shape);
    opaque((level.nearest(&shape, limit), query.sweep(any::<Vec3>(), &shapes).ok()));
    opaque((
        query.nearest_shape(&shapes, limit).ok(),
        query.nearest_shapes(&shapes, limit, buffer()).ok(),
    ));
}

fn hulls(level: &Bsp) -> Option<()> {
    let hull =
        Hull::from_bytes(buffer()).ok()?.placed(any::<Vec3>(), opaque([0.0; 4]), opaque(1.0));
    let hull: Hull = opaque(hull).rounded(opaque(0.0));
    let (hull, other) =
        opaque((hull, hull.placed_along(any::<Vec3>(), [any::<Vec3>(); 3], opaque(1.0))));
    let (point, limit, frustum): (Vec3, f32, Frustum) = (any(), opaque(0.0), any());
    macro_rules! against {
        ($($shape:expr),*) => {$(
            opaque((hull.intersects(&$shape), hull.classify(&$shape), hull.separation(&$shape)));
            opaque((hull.manifold(&$shape, limit), hull.sweep_against(point, &$shape)));
            opaque(($shape.manifold(&hull, limit), $shape.sweep_against(point, &hull)));
        )*};
    }
    against!(
        other,
        any::<Sphere>(),
        any::<Capsule>(),
        any::<Cylinder>(),
        any::<Aabb>(),
        any::<Obb>(),
        any::<Triangle>()
    );
    let pairs = || buffer::<Hull>().iter().zip(&*buffer::<Hull>());
    opaque((
        Hull::separations_pairwise(pairs(), buffer()).ok(),
        Hull::manifolds_pairwise(pairs(), limit, buffer()).ok(),
    ));
    opaque(Hull::sweeps_pairwise(pairs(), buffer(), buffer()).ok());
    opaque((hull.aabb(), hull.volume(), hull.surface_area(), hull.center_of_mass()));
    opaque((hull.vertices().last(), hull.faces().flatten().max(), hull.radius()));
    opaque((hull.closest_point(point), hull.clearance(&point), any::<Ray>().cast(&hull)));
    opaque((any::<Plane>().side(&hull), frustum.cull_class(&hull), frustum.intersects(&hull)));

    level.contacts(&hull, limit).for_each(|face, patch| _ = opaque((face, patch)));
    opaque((level.query(&hull).count(), level.sweep(&hull, point), level.nearest(&hull, limit)));
    // The tree's queries reach hulls through a table, which this links whole.
    opaque(Shapes::default().with_hulls(buffer()));
    Some(())
}

fn trees() -> Option<()> {
    let (spheres, aabbs, obbs, capsules) = (batch(), batch(), batch(), batch());
    let shapes =
        Shapes::new(&spheres, &aabbs, &obbs).with_capsules(&capsules).with_margin(opaque(0.0));
    let cylinders = batch();
    let shapes: Shapes = shapes.with_cylinders(&cylinders);
    let (mut tree, other) = (opaque(Tree::new_in(buffer())), opaque(Tree::new_in(buffer())));
    tree.rebuild_layered(&shapes, buffer()).ok()?;
    opaque(&mut tree).refit(&shapes).ok()?;
    opaque(tree.pairs().touching(&shapes).ok()?.fill(buffer()).ok());
    tree.pairs().separations(&shapes).ok()?.for_each(|a, b, gap| _ = opaque((a, b, gap)));
    tree.pairs().manifolds(&shapes).ok()?.for_each(|a, b, patch| _ = opaque((a, b, patch)));
    opaque(tree.query(&any::<Capsule>()).touching(&shapes).ok()?.fill(buffer()).ok());
    opaque(tree.query(&any::<Ray>()).cast(&shapes).ok());
    opaque(tree.pairs_with(&other).split(opaque(3)).map(|part| part.count()).max());
    opaque((
        tree.query(&any::<Obb>()).with_layers(opaque(Layers::ALL)).count(),
        tree.cull(&any()).any(),
    ));
    opaque((
        tree.query(&any::<Ray>()).nearest(|_| opaque(None)),
        tree.query(&any::<Ray>()).near_to_far().count(),
    ));

    opaque(&mut tree).rebuild(buffer::<Aabb>()).ok()?;
    let mut dops = opaque(DopTree::<18, _>::new_in(buffer()));
    dops.refit(&Mesh::new::<Vec3>(buffer(), buffer()).ok()?).ok()?;
    opaque(dops.pairs().count());
    Some(())
}

fn placed<M: Mover + Collider>(level: &PlacedBsp, view: &WorldView) {
    let (shape, motion) = (any::<M>(), any::<Vec3>());
    opaque((
        level.query(&shape).count(),
        level.overlaps(&batch::<M>(), buffer()).ok(),
        level.slop(&shape),
    ));
    opaque((level.sweep(&shape, motion), level.nearest(&shape, opaque(0.0))));
    level.contacts(&shape, opaque(0.0)).for_each(|face, patch| _ = opaque((face, patch)));
    opaque((
        view.sweep(&shape, motion),
        view.overlaps(&shape),
        view.overlapping(&shape, buffer::<Part>()).ok(),
    ));
    opaque(view.nearest(&shape, opaque(0.0), buffer()));
}

fn worlds(level: &'static Bsp) -> Option<()> {
    let mut world = opaque(World::new_in(buffer(), buffer()).ok()?);
    let prop: PlacedBsp =
        opaque(level.placed_along(any::<Vec3>(), [any::<Vec3>(); 3], opaque(1.0)));
    let handle: Handle = world.insert(prop, opaque(Layers::ALL), 0).ok()?;
    world.restore(opaque(handle), level, opaque(Layers::ALL), 0).ok()?;
    world.insert(any::<Cylinder>(), opaque(Layers::ALL), 0).ok()?;
    world.set_all(buffer(), buffer::<AnyShape>()).ok()?;
    world.set_layers(opaque(handle), opaque(Layers::ALL)).and(world.remove(opaque(handle))).ok()?;
    world.copy_from(opaque(&ArrayWorld::<1, 1>::new())).and(world.update()).ok()?;
    world.set_margin(opaque(handle), opaque(0.0)).and(world.margin(opaque(handle))).ok()?;
    world.update_with(|tests| tests.split(opaque(2)).for_each(PairTests::run)).ok()?;
    world.set_group(opaque(handle), opaque(1)).and(world.group(opaque(handle))).ok()?;
    let pairs: WorldPairs = world.pairs().ok()?;
    opaque((
        pairs.began().last(),
        pairs.ended().last(),
        pairs.touching().last(),
        pairs.word(handle).ok(),
    ));
    opaque((pairs.partners(handle).ok()?.last(), world.handles().last(), world.shape(handle).ok()));
    pairs.manifolds(opaque(0.0)).for_each(|a, b, patch| _ = opaque((a, b, patch)));

    let (view, point, hull) = (opaque(world.view()), any::<Vec3>(), opaque(Hull::default()));
    opaque((view.try_skipping(handle).ok(), view.try_skipping_group(opaque(1)).ok()));
    let _ = opaque(world.view().skipping(handle).skipping(opaque(handle)));
    placed::<Sphere>(&prop, &view);
    placed::<Aabb>(&prop, &view);
    placed::<Obb>(&prop, &view);
    placed::<Capsule>(&prop, &view);
    placed::<Cylinder>(&prop, &view);
    opaque((view.cast(&any()), view.cull(&any(), buffer()).ok(), view.sweep(&hull, point)));
    opaque((view.overlaps(&hull), view.nearest(&hull, opaque(0.0), buffer())));
    opaque((prop.cast_many(buffer(), buffer()).ok(), prop.lines_of_sight(buffer(), buffer()).ok()));
    opaque((
        prop.line_of_sight(point, point),
        prop.closest_point(point, opaque(0.0)),
        prop.is_solid(point),
    ));
    let shape: AnyShape = world.shape(handle).ok()?;
    let listed = buffer::<AnyShape>().iter().map(|other| (&shape, other, opaque(0.0)));
    let patch: Manifold = (*AnyShape::manifolds_pairwise(listed, buffer()).ok()?.first()?)?;
    opaque(KeptManifold::new(&shape, opaque(&shape), &patch).refreshed(
        opaque(&shape),
        &shape,
        opaque(0.0),
    ));
    opaque(patch.warm_start(buffer::<(u32, [f32; 3])>().iter().copied()));
    opaque(pairs.manifolds(0.0).split(opaque(2)).map(|part| part.count()).last());
    convex(&opaque(shape), &opaque(shape), &prop, &view);
    convex(&any::<Triangle>(), &opaque(shape), &prop, &view);
    rays(&prop, &view);
    meshes(&prop, level);
    compounds(&prop, &view, &opaque(shape));
    opaque((hull.pose(), pairs.manifolds(0.0).merged().fill(buffer()).ok()));
    let walk: Walk = opaque(Walk::Y_UP);
    opaque((
        prop.walk(&any::<Sphere>(), point, &walk),
        view.walk(&any::<Aabb>(), point, &walk, opaque(None)),
    ));
    Some(())
}

/// A field's searches all come with its level.
fn fields() -> Option<()> {
    let (sides, scale, range) = (opaque([0; 2]), any::<Vec3>(), || opaque([0..0, 0..0]));
    opaque((
        HeightField::chunks_for(sides),
        HeightField::new_in(&*buffer::<f32>(), sides, scale, buffer()).ok(),
    ));
    let field = HeightField::new_in(buffer::<u16>(), sides, scale, buffer()).ok()?;
    let mut field =
        opaque(field.with_diagonal(opaque(Diagonal::Main)).with_tags(buffer::<u8>()).ok()?);
    field.dig(field.samples_within(&any()), |_, point| opaque(point.y)).ok()?;
    field.set_holes(range(), |_| opaque(true)).ok()?;
    opaque((
        field.height_at(opaque(0.0), opaque(0.0)),
        field.sample(sides),
        field.cell_of(opaque(0)),
        field.sides(),
    ));

    let (changes, level) = (field.take_changes(), field.bsp());
    let mut lending = opaque(LendingWorld::new(World::new_in(buffer(), buffer()).ok()?));
    let handle: Handle = opaque(Handle::default());
    let loans = [
        Loan::new(handle, &level).changed_within(changes),
        Loan::new(handle, opaque(Hull::default())),
    ];
    let mut world = lending.lend(opaque(&loans)).ok()?;
    world
        .set(handle, any::<Sphere>())
        .and(world.remove(opaque(handle)))
        .and(world.update())
        .ok()?;
    opaque((world.shape(handle).ok(), world.view().cast(&any())));
    drop(world);
    opaque(lending.into_inner());
    Some(())
}

/// Each call that takes any convex shape.
fn convex(shape: &impl Convex, other: &AnyShape, level: &PlacedBsp, view: &WorldView) {
    let (motion, margin, shapes) = (any::<Vec3>(), opaque(0.0), opaque(Shapes::default()));
    opaque((shape.intersects(other), shape.separation(other), shape.manifold(other, margin)));
    opaque((shape.sweep_against(motion, other), shape.intersects(&any::<Frustum>())));
    opaque((any::<Ray>().cast(shape), any::<Plane>().side(shape), any::<Frustum>().keeps(shape)));
    opaque((
        batch::<Obb>().overlaps(shape, buffer()).ok(),
        batch::<Obb>().manifolds(shape, margin, buffer()).ok(),
    ));
    let tree = opaque(Tree::new_in(buffer()));
    let query = tree.query(shape);
    opaque((
        query.count(),
        query.touching(&shapes).map(|it| it.any()).ok(),
        query.sweep(motion, &shapes).ok(),
    ));
    opaque((level.sweep(shape, motion), level.contacts(shape, margin).fill(buffer()).ok()));
    opaque((view.sweep(shape, motion), view.contacts(shape, margin).fill(buffer()).ok()));
    let swing: Swing = opaque(Swing::REST);
    opaque((
        shape.swing_against(&swing, other, opaque(&swing)),
        level.swing(shape, &swing),
        view.swing(shape, &swing),
    ));
}

fn meshes(prop: &PlacedBsp, level: &Bsp) {
    opaque((prop.intersects(level), level.separation(*prop, opaque(0.0))));
    opaque(prop.touching_triangles(level, buffer()).ok());
    pair::<Triangle, Triangle>();
}

fn compounds(level: &PlacedBsp, view: &WorldView, other: &AnyShape) -> Option<()> {
    opaque((
        Compound::bytes_for(buffer::<AnyShape>()).ok(),
        Compound::new(buffer::<Obb>(), buffer()).ok(),
    ));
    let (point, margin, swing): (Vec3, f32, Swing) = (any(), opaque(0.0), opaque(Swing::REST));
    let whole = Compound::from_bytes(buffer()).ok()?.placed(point, opaque([0.0; 4]), opaque(1.0));
    let whole: Compound = opaque(whole.placed_along(point, [any::<Vec3>(); 3], opaque(1.0)));
    opaque((whole.intersects(other), whole.separation(other), whole.manifold(other, margin)));
    opaque((whole.sweep_against(point, other), whole.swing_against(&swing, other, opaque(&swing))));
    opaque((whole.contacts(other, margin).merged().fill(buffer()).ok(), whole.cast(&any())));
    opaque((
        whole.contains(&any::<Obb>()),
        whole.classify(&any::<Sphere>()),
        whole.clearance(&point),
    ));
    opaque((
        whole.closest_point(point),
        whole.volume(),
        whole.surface_area(),
        whole.center_of_mass(),
    ));
    opaque((whole.aabb(), whole.pose(), whole.part(opaque(0)), whole.parts().last()));
    opaque((
        Swing::between((point, opaque([0.0; 4])), (point, opaque([0.0; 4]))),
        swing.at(margin),
    ));
    convex(&whole, other, level, view);
    Some(())
}

fn rays(level: &PlacedBsp, view: &WorldView) {
    let (ray, point) = (any::<Ray>(), any::<Vec3>());
    opaque((level.cast_all(&ray, buffer()).ok(), view.cast_all(&ray, buffer()).ok()));
    opaque((view.cast_many(buffer(), buffer()).ok(), view.lines_of_sight(buffer(), buffer()).ok()));
    opaque((view.line_of_sight(point, any::<Vec3>()), level.cells_near_to_far(point).count()));
}

fn cylinders(level: &Bsp) {
    let (point, size, cylinder): (Vec3, f32, Cylinder) = (any(), opaque(0.0), any());
    opaque((
        Cylinder::new(point, any::<Vec3>(), size, size),
        Cylinder::between(point, any::<Vec3>(), size),
    ));
    opaque(Cylinder::from_quat(point, size, size, opaque([0.0; 4])));
    opaque((cylinder.volume(), cylinder.surface_area()));
    volume::<Cylinder>(level);
    collider::<Cylinder>(level);
    mover::<Cylinder>(level);
    pair::<Cylinder, Cylinder>();
    pair::<Cylinder, Triangle>();
    pair::<Frustum, Cylinder>();
    contacts::<Cylinder, Cylinder>();
    contacts::<Obb, Cylinder>();
}

fn maps() {
    let map: Affine = opaque(Affine::IDENTITY);
    let frustum = Frustum::from_planes([any::<Plane>(); 5]).transform(map);
    opaque(((map * opaque(map)).inverse(), frustum.corners(), any::<Dop26>().volume()));
    opaque((any::<Ray>().transform(map), any::<Capsule>().transform(map)));
}

fn fits() {
    opaque((
        batch::<Sphere>().merged(),
        batch::<Obb>().merged(),
        Capsule::from_points(buffer::<Vec3>()).ok(),
        Cylinder::from_points(buffer::<Vec3>()).ok(),
    ));
    opaque((Obb::from_points(buffer::<Vec3>()).ok(), Sphere::from_points(buffer::<Vec3>()).ok()));
}

// The C library has `memcpy`, and the code that calls `main`.
#[cfg(target_os = "linux")]
#[link(name = "c")]
unsafe extern "C" {}

#[cfg_attr(target_os = "none", cortex_m_rt::entry)]
// SAFETY: nothing else in the program is named `main`.
#[cfg_attr(target_os = "linux", unsafe(no_mangle))]
fn main() -> ! {
    loop {
        maps();
        fits();
        opaque(fields());
        pair::<Aabb, Aabb>();
        pair::<Frustum, Sphere>();
        pair::<Vec3, Capsule>();
        pair::<Capsule, Triangle>();
        pair::<Frustum, Aabb>();
        pair::<Frustum, Obb>();
        pair::<Vec3, Dop26>();
        opaque((trees(), batch::<Triangle>().cast(&any()), batch::<Plane>().cast(&any())));
        let Ok(level) = Bsp::from_bytes(buffer()) else { continue };
        let level: Bsp = level.unpack(buffer()).unwrap_or(level);
        let (level, point, frustum) = (opaque(level), any::<Vec3>(), any());
        hulls(&level);
        cylinders(&level);
        opaque(buffer::<Bsp>().first().and_then(worlds));
        volume::<Sphere>(&level);
        volume::<Aabb>(&level);
        volume::<Obb>(&level);
        volume::<Capsule>(&level);
        collider::<Vec3>(&level);
        collider::<Sphere>(&level);
        collider::<Aabb>(&level);
        collider::<Obb>(&level);
        collider::<Capsule>(&level);
        mover::<Obb>(&level);
        mover::<Sphere>(&level);
        mover::<Aabb>(&level);
        mover::<Capsule>(&level);
        opaque((
            level.cast_many(buffer(), buffer()).ok(),
            level.line_of_sight(point, any::<Vec3>()),
            level.lines_of_sight(buffer(), buffer()).ok(),
            level.is_solid(point),
            level.closest_point(point, opaque(0.0)),
        ));
        opaque((
            level.cell_at(point).faces().count(),
            level.cells_far_to_near(point).within(&frustum).count(),
        ));
    }
}
