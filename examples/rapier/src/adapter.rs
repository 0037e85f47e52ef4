//! A query dispatcher that answers for balls, boxes, capsules, cylinders, convex hulls and triangle meshes, and for
//! rounded boxes, hulls and triangles. All other shapes, and all queries but manifolds, stay with parry.

use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    self, ContactManifoldsWorkspace, DefaultQueryDispatcher as Parry, PersistentQueryDispatcher,
    QueryDispatcher, Unsupported,
};
use rapier3d::parry::shape::{PackedFeatureId, Shape, SharedShape, TypedShape};
use rapier3d::prelude::{Contact, ContactData, ContactManifold, ContactManifoldData, Pose, Vector};
use rustc_hash::FxHashMap;
use widehit::{
    Aabb, AnyShape, BakedHull, Bsp, BspBuilder, Capsule, Chunk, Cylinder, Error, Hull, Manifold,
    Mesh, Obb, Sphere,
};

/// Two manifolds of a mesh are of one plane if the cosine between their normals is more than this.
const SAME_PLANE: f32 = 0.99;

/// Give one to `NarrowPhase::with_query_dispatcher`.
#[derive(Clone, Default)]
pub struct Widehit {
    /// The baked twins of parry's shapes, by their addresses.
    hulls: FxHashMap<usize, Hull<'static>>,
    levels: FxHashMap<usize, Bsp<'static>>,
    /// Those shapes, so that no other can take their addresses.
    originals: Vec<SharedShape>,
}

fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

/// The corners and the radius of a shape that is a hull to us.
fn corners_and_radius(shape: &dyn Shape) -> Option<(Vec<Vector>, f32)> {
    Some(match shape.as_typed_shape() {
        TypedShape::ConvexPolyhedron(hull) => (hull.points().to_vec(), 0.0),
        TypedShape::RoundConvexPolyhedron(round) => {
            (round.inner_shape.points().to_vec(), round.border_radius)
        }
        TypedShape::RoundCuboid(round) => {
            let half: Vector = round.inner_shape.half_extents;
            (Aabb::new(-half, half).corners().map(Vector::from).to_vec(), round.border_radius)
        }
        TypedShape::RoundTriangle(round) => {
            (round.inner_shape.vertices().to_vec(), round.border_radius)
        }
        _ => return None,
    })
}

impl Widehit {
    /// Bakes the hulls, rounded shapes and meshes among `shapes`, and keeps them until the program ends. Any that come
    /// later stay with parry.
    ///
    /// # Errors
    /// If one is not finite, or is a hull with more than [`Hull::MAX_VERTICES`].
    pub fn new<'a>(shapes: impl IntoIterator<Item = &'a SharedShape>) -> Result<Self, Error> {
        let mut this = Self::default();
        for shape in shapes {
            let key: usize = address(shape.as_ref());
            if this.hulls.contains_key(&key) || this.levels.contains_key(&key) {
                continue;
            } else if let Some((corners, radius)) = corners_and_radius(shape.as_ref()) {
                let baked: &BakedHull = Box::leak(Box::new(BakedHull::from_points(&corners)?));
                this.hulls.insert(key, baked.hull().rounded(radius));
            } else if let Some(mesh) = shape.as_trimesh() {
                let baked = BspBuilder::new(Mesh::new(mesh.vertices(), mesh.indices())?).build()?;
                let level: Bsp = Box::leak(Box::new(baked)).bsp();
                let chunks: &mut [Chunk] = vec![Chunk::ZERO; level.unpacked_chunks()].leak();
                this.levels.insert(key, level.unpack(chunks)?);
            } else {
                continue;
            }
            this.originals.push(shape.clone());
        }
        Ok(this)
    }

    /// Our form of a convex shape in a pose.
    #[inline]
    fn convex(&self, shape: &dyn Shape, at: &Pose) -> Option<AnyShape<'static>> {
        Some(match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Sphere::new(at.translation, ball.radius).into(),
            TypedShape::Cuboid(cuboid) => {
                Obb::from_quat(at.translation, cuboid.half_extents, at.rotation).into()
            }
            TypedShape::Capsule(pill) => {
                Capsule::new(at * pill.segment.a, at * pill.segment.b, pill.radius).into()
            }
            TypedShape::Cylinder(drum) => {
                Cylinder::from_quat(at.translation, drum.half_height, drum.radius, at.rotation)
                    .into()
            }
            _ => self.hulls.get(&address(shape))?.placed(at.translation, at.rotation, 1.0).into(),
        })
    }

    /// Our form of a mesh, and of a convex shape that has this pose in it.
    fn on_level(
        &self,
        mesh: &dyn Shape,
        other: &dyn Shape,
        at: Pose,
    ) -> Option<(&Bsp<'static>, AnyShape<'static>, Pose)> {
        Some((self.levels.get(&address(mesh))?, self.convex(other, &at)?, at))
    }
}

/// Gives `out` the points of a `patch` between a shape at the origin and one that is `at` a pose, and hands its
/// impulses on to them.
fn store(patch: &Manifold, at: &Pose, out: &mut ContactManifold) {
    let impulses: [[f32; 6]; 4] =
        patch.warm_start(out.points.iter().map(|Contact { fid1, data, .. }| {
            let Vector { x, y, z } = data.warmstart_tangent_world;
            (fid1.0, [data.impulse, data.warmstart_impulse, data.warmstart_twist_impulse, x, y, z])
        }));
    let normal = Vector::from(patch.normal);
    (out.local_n1, out.local_n2) = (normal, at.rotation.inverse() * -normal);
    out.points.clear();
    out.points.extend(patch.points().iter().zip(impulses).map(
        |(point, [impulse, push, twist, x, y, z])| {
            let (on_first, id) = (Vector::from(point.position), PackedFeatureId(point.id));
            let on_second: Vector = at.inverse_transform_point(on_first + normal * point.distance);
            let data = ContactData {
                impulse,
                warmstart_impulse: push,
                warmstart_twist_impulse: twist,
                warmstart_tangent_world: Vector::new(x, y, z),
                ..ContactData::default()
            };
            Contact { data, ..Contact::new(on_first, on_second, id, id, point.distance) }
        },
    ));
}

fn flip(manifold: &mut ContactManifold) {
    std::mem::swap(&mut manifold.local_n1, &mut manifold.local_n2);
    std::mem::swap(&mut manifold.subshape1, &mut manifold.subshape2);
    manifold
        .points
        .iter_mut()
        .for_each(|point| std::mem::swap(&mut point.local_p1, &mut point.local_p2));
}

/// Gives `out` a manifold for each plane of a `level` that a `shape` is near. The level is the first shape.
fn store_planes(
    (level, shape, at): (&Bsp, AnyShape, Pose),
    margin: f32,
    out: &mut Vec<ContactManifold>,
) {
    let mut used: usize = 0;
    level.contacts(&shape, margin).merged().for_each(|face, patch| {
        let is_same = |last: &ContactManifold| last.local_n1.dot(patch.normal.into()) > SAME_PLANE;
        let place: usize =
            (used..out.len()).find(|&place| is_same(&out[place])).unwrap_or_else(|| {
                out.push(ContactManifold::new());
                out.len() - 1
            });
        out.swap(used, place);
        store(patch, &at, &mut out[used]);
        out[used].subshape1 = face.index as u32;
        used += 1;
    });
    out.truncate(used);
}

/// Rapier knows by its workspace that a pair's manifolds can come and go.
struct Concave;

impl query::WorkspaceData for Concave {
    fn as_typed_workspace_data(&self) -> query::TypedWorkspaceData<'_> {
        query::TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn query::WorkspaceData> {
        Box::new(Self)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Widehit {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        margin: f32,
        out: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if a.is_convex() && b.is_convex() {
            out.resize_with(1, ContactManifold::new);
            return self.contact_manifold_convex_convex(
                pose,
                a,
                b,
                None,
                None,
                margin,
                &mut out[0],
            );
        } else if let Some(pair) = self.on_level(a, b, *pose) {
            store_planes(pair, margin, out);
        } else if let Some(pair) = self.on_level(b, a, pose.inverse()) {
            out.iter_mut().for_each(flip);
            store_planes(pair, margin, out);
            out.iter_mut().for_each(flip);
        } else {
            return Parry.contact_manifolds(pose, a, b, margin, out, workspace);
        }
        workspace.get_or_insert_with(|| Concave.into());
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        normals_of_a: Option<&dyn NormalConstraints>,
        normals_of_b: Option<&dyn NormalConstraints>,
        margin: f32,
        out: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        // Rapier gives a convex pair no room for a `KeptManifold`, but its own manifold can be refreshed too.
        if out.try_update_contacts(pose) {
            return Ok(());
        }
        let (Some(first), Some(second)) = (self.convex(a, &Pose::IDENTITY), self.convex(b, pose))
        else {
            return Parry.contact_manifold_convex_convex(
                pose,
                a,
                b,
                normals_of_a,
                normals_of_b,
                margin,
                out,
            );
        };
        match first.manifold(&second, margin) {
            Some(patch) => store(&patch, pose, out),
            None => out.points.clear(),
        }
        Ok(())
    }
}

macro_rules! left_to_parry {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        impl QueryDispatcher for Widehit {$(
            fn $name(&self, $($argument: $type),*) -> Result<$result, Unsupported> {
                Parry.$name($($argument),*)
            }
        )*}
    };
}

left_to_parry! {
    intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> query::ShapeIntersection;
    distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> query::ShapeDistance;
    contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, margin: f32) -> Option<query::Contact>;
    closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, margin: f32) -> query::ClosestPoints;
    cast_shapes(
        pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: query::ShapeCastOptions
    ) -> Option<query::ShapeCastHit>;
    cast_shapes_nonlinear(
        motion_of_a: &query::NonlinearRigidMotion, a: &dyn Shape,
        motion_of_b: &query::NonlinearRigidMotion, b: &dyn Shape,
        start: f32, end: f32, stops_inside: bool
    ) -> Option<query::ShapeCastHit>;
}
