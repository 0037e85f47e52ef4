//! Hands the last frame's impulses on to this frame's points.

use super::Manifold;

impl Manifold {
    /// The impulses that its [points](Self::points) start from, given the id and the impulses of each of the `last`
    /// frame's. An impulse is any `N` numbers that add up: a vector, say, or a push and a twist.
    ///
    /// A point that is still there keeps its own. Those of the points that went are shared evenly among the new ones,
    /// or among all if none is new. So the pair's total is kept. Four points cannot hold every corner of a patch, and
    /// the choice changes as a shape rocks: by ids alone, a stack of barrels would lose its support and topple.
    ///
    /// ```
    /// use widehit::{Aabb, Capsule};
    ///
    /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// let patch = floor.manifold(&Capsule::new([-1.0, 0.5, 0.0], [1.0, 0.5, 0.0], 0.5), 0.02).unwrap();
    /// let stayed = patch.points()[1].id;
    /// let impulses = patch.warm_start([(stayed, [4.0]), (!stayed, [3.0])]);
    /// assert_eq!(impulses, [[3.0], [4.0], [0.0], [0.0]]);
    /// ```
    pub fn warm_start<const N: usize>(
        &self,
        last: impl IntoIterator<Item = (u32, [f32; N])>,
    ) -> [[f32; N]; 4] {
        let add = |sum: &mut [f32; N], term: &[f32; N], share: f32| {
            sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term * share);
        };
        let points = self.points();
        let (mut impulses, mut unclaimed) = ([[0.0; N]; 4], [0.0; N]);
        let all = (1_u32 << points.len()) - 1;
        let mut new = all;
        for (id, impulse) in last {
            match points.iter().position(|point| point.id == id) {
                Some(slot) => {
                    add(&mut impulses[slot % 4], &impulse, 1.0);
                    new &= !(1 << slot);
                }
                None => add(&mut unclaimed, &impulse, 1.0),
            }
        }
        let heirs = if new == 0 { all } else { new };
        for slot in (0..4).filter(|slot| heirs >> slot & 1 == 1) {
            add(&mut impulses[slot], &unclaimed, 1.0 / heirs.count_ones() as f32);
        }
        impulses
    }
}
