//! What the walker, a character controller, needs to know about the shape that it moves.

use crate::kernel::{OnTriangle, WideSeparation};
use crate::lanes::Wide3;
use crate::math::{self, Affine, Vec3, middle_within};
use crate::shape::{Aabb, Capsule, Cylinder, Layout, Obb, Sphere, Triangle, every_volume_is};

pub(crate) trait Body: Layout {
    /// Whether the shape is rounded below, so that it can rest on an edge with its lowest point lower than that edge.
    const IS_ROUND: bool = true;

    fn moved(&self, offset: Vec3) -> Self;
    fn inflated(&self, skin: f32) -> Self;
    /// The radius of the largest ball that fits inside the shape: how far its surface can move inward
    /// before it collapses.
    fn thickness(&self) -> f32;
    /// The point that lies farthest along a unit direction.
    fn support(&self, direction: Vec3) -> Vec3;
    /// The shape cut short along `up`, with its underside unchanged. The walker probes stairs with it.
    fn foot(&self, up: Vec3) -> Self;
    /// The point at which the shape touches `triangle`, which is within `slack` of the shape and pushes
    /// it along `normal`.
    fn touch_point(&self, triangle: &Triangle, normal: Vec3, slack: f32) -> Vec3;
    /// The normal of the face that looks most nearly along a unit `direction`, and a point of its plane. On a curved
    /// surface, a tangent plane counts as a face.
    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3);
}

every_volume_is!(Body);

impl Body for Sphere {
    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.center + offset, self.radius)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self::new(self.center, self.radius + skin)
    }

    fn thickness(&self) -> f32 {
        self.radius
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        self.center + direction * self.radius
    }

    fn foot(&self, _: Vec3) -> Self {
        *self
    }

    fn touch_point(&self, _: &Triangle, normal: Vec3, _: f32) -> Vec3 {
        self.support(-normal)
    }

    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        (direction, self.support(direction))
    }
}

impl Body for Capsule {
    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.a + offset, self.b + offset, self.radius)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self { radius: self.radius + skin, ..*self }
    }

    fn thickness(&self) -> f32 {
        self.radius
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        (if (self.b - self.a).dot(direction) > 0.0 { self.b } else { self.a })
            + direction * self.radius
    }

    /// An upright capsule becomes its lower ball, and one that lies flat stays whole.
    fn foot(&self, up: Vec3) -> Self {
        let axis = self.b - self.a;
        let rise = axis.dot(up);
        let cut = axis * math::max(rise * rise / axis.dot(axis), 0.0);
        if rise > 0.0 {
            Self { b: self.b - cut, ..*self }
        } else {
            Self { a: self.a + cut, ..*self }
        }
    }

    fn touch_point(&self, triangle: &Triangle, normal: Vec3, slack: f32) -> Vec3 {
        let axis = self.b - self.a;
        if axis.dot(normal).abs() > slack || axis.max_abs() <= slack {
            return self.support(-normal);
        }
        // The capsule's side touches along a line. Find where the triangle's edges cross that line, or pass behind it.
        let (start, sideways) = (self.a - normal * self.radius, normal.cross(axis));
        let (mut nearest, mut span) = ((f32::INFINITY, Vec3::ZERO), (0.0, 0.0));
        let mut from = triangle.c - start;
        for corner in &triangle.corners() {
            let edge = *corner - start - from;
            let fraction = math::min(math::max(-from.dot(sideways) / edge.dot(sideways), 0.0), 1.0);
            let crossing = from + edge * fraction;
            let along = crossing.dot(axis) / axis.dot(axis);
            let aside = crossing - axis * along;
            let miss = aside.max_abs();
            if miss < nearest.0 - slack {
                (nearest, span) = ((miss, aside), (along, along));
            } else if miss <= nearest.0 + slack {
                span = (math::min(span.0, along), math::max(span.1, along));
            }
            from += edge;
        }
        start + nearest.1 + axis * math::min(math::max(span.0, 0.5), span.1)
    }

    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        (direction, self.support(direction))
    }
}

impl Body for Aabb {
    const IS_ROUND: bool = false;

    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.min + offset, self.max + offset)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self::new(self.min - Vec3::splat(skin), self.max + Vec3::splat(skin))
    }

    fn thickness(&self) -> f32 {
        Wide3::<f32>::splat(self.half_extents()).min_element()
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        let end = |along: f32, min: f32, max: f32| if along > 0.0 { max } else { min };
        let (min, max) = (self.min, self.max);
        Vec3::new(
            end(direction.x, min.x, max.x),
            end(direction.y, min.y, max.y),
            end(direction.z, min.z, max.z),
        )
    }

    /// An upright box becomes a thin plate at its bottom, 1/64 of its height.
    fn foot(&self, up: Vec3) -> Self {
        let cut = |side: Vec3| self.size().times(side.times(side)) * (63.0 / 64.0);
        Self::new(self.min + cut(up.min(Vec3::ZERO)), self.max - cut(up.max(Vec3::ZERO)))
    }

    fn touch_point(&self, triangle: &Triangle, normal: Vec3, slack: f32) -> Vec3 {
        // Try the middle of the box's face, edge or corner that leads along `-normal`, since it is often
        // on the triangle.
        let middle = (self.support(-normal) + (self.min + self.max - self.support(normal))) / 2.0;
        let is_flush =
            triangle.corners().iter().all(|&corner| normal.dot(middle - corner).abs() <= slack);
        if is_flush && triangle.spans(middle, 0.0) {
            return middle;
        }
        let near = self.inflated(slack);
        let middle = middle_within(triangle.corners(), [near.min, near.max]);
        if middle.is_finite() { middle } else { self.support(-normal) }
    }

    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        // The box may be infinite, so the point takes only the corner's coordinate along the face's normal.
        let (face, corner) =
            (nearest_axis(Affine::IDENTITY.axes, direction), self.support(direction));
        let on = |along: f32, end: f32| if along == 0.0 { 0.0 } else { end };
        (face, Vec3::new(on(face.x, corner.x), on(face.y, corner.y), on(face.z, corner.z)))
    }
}

/// The one of the `axes`, or of their opposites, that is nearest to `direction`.
fn nearest_axis(axes: [Vec3; 3], direction: Vec3) -> Vec3 {
    let nearer =
        |a: Vec3, b: Vec3| if b.dot(direction).abs() > a.dot(direction).abs() { b } else { a };
    let axis = nearer(nearer(axes[0], axes[1]), axes[2]);
    axis * 1_f32.copysign(axis.dot(direction))
}

impl Obb {
    /// The same box in its own frame.
    fn upright(&self) -> Aabb {
        Aabb::new(-self.half_extents, self.half_extents)
    }

    fn to_own(self, vector: Vec3) -> Vec3 {
        Wide3::splat(vector).along(&self.wide::<f32>().axes).into()
    }

    fn to_world(self, point: Vec3) -> Vec3 {
        self.center + Wide3::splat(point).combine(&self.wide::<f32>().axes).into()
    }
}

impl Body for Obb {
    const IS_ROUND: bool = false;

    fn moved(&self, offset: Vec3) -> Self {
        Self { center: self.center + offset, ..*self }
    }

    fn inflated(&self, skin: f32) -> Self {
        Self { half_extents: self.half_extents + Vec3::splat(skin), ..*self }
    }

    #[inline]
    fn thickness(&self) -> f32 {
        Wide3::<f32>::splat(self.half_extents).min_element()
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        self.to_world(self.upright().support(self.to_own(direction)))
    }

    fn foot(&self, up: Vec3) -> Self {
        let foot = self.upright().foot(self.to_own(up));
        Self { center: self.to_world(foot.center()), half_extents: foot.half_extents(), ..*self }
    }

    fn touch_point(&self, triangle: &Triangle, normal: Vec3, slack: f32) -> Vec3 {
        let triangle = Triangle::from_wide(triangle.wide::<f32>().in_frame_of(&self.wide()));
        self.to_world(self.upright().touch_point(&triangle, self.to_own(normal), slack))
    }

    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        let face = nearest_axis(self.axes, direction);
        (face, self.support(face))
    }
}

impl Body for Cylinder {
    const IS_ROUND: bool = false;

    fn moved(&self, offset: Vec3) -> Self {
        Self { center: self.center + offset, ..*self }
    }

    fn inflated(&self, skin: f32) -> Self {
        Self { half_height: self.half_height + skin, radius: self.radius + skin, ..*self }
    }

    #[inline]
    fn thickness(&self) -> f32 {
        math::min(self.half_height, self.radius)
    }

    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        self.wide::<f32>().support(direction.wide()).into()
    }

    /// An upright cylinder becomes a plate, and one that lies flat stays whole.
    fn foot(&self, up: Vec3) -> Self {
        let rise = self.axis.dot(up);
        let cut = self.half_height * rise * rise * (63.0 / 64.0);
        Self {
            center: self.center - self.axis * cut.copysign(rise),
            half_height: self.half_height - cut,
            ..*self
        }
    }

    /// The mean of the points of the contact manifold, or the separation's point on the cylinder if there are none.
    #[inline]
    fn touch_point(&self, triangle: &Triangle, normal: Vec3, slack: f32) -> Vec3 {
        let (cylinder, triangle) = (self.wide::<f32>(), triangle.wide::<f32>());
        let along = WideSeparation { normal: normal.wide(), ..WideSeparation::NONE };
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for point in Self::manifold_from(&cylinder, &triangle, &along, slack).points {
            if point.is_present() {
                (sum, count) = (sum + (Vec3::from(point.position) - self.center), count + 1.0);
            }
        }
        if count > 0.0 {
            self.center + sum / count
        } else {
            Self::separation_from(&cylinder, &triangle).on_a.into()
        }
    }

    #[inline]
    fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        let rise = self.axis.dot(direction);
        let side = (direction - self.axis * rise).normalized().filter(|_| 2.0 * rise * rise < 1.0);
        let (normal, reach) = side
            .map_or((self.axis * 1_f32.copysign(rise), self.half_height), |it| (it, self.radius));
        (normal, self.center + normal * reach)
    }
}
