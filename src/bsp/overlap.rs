//! The triangles that a shape at rest touches.

use core::ops::ControlFlow;

use super::traverse::Path;
use super::{Bsp, Face};
use crate::batch::{Bits, Hits, Soa, Storage};
use crate::error::{Collector, Error, prefix};
use crate::kernel::{Bounded, Intersects};
use crate::lanes::{Mask, dispatch};
use crate::shape::Triangle;

/// The triangles of a level that a shape touches. Nothing runs until you ask for them.
///
/// Each comes once, in an order that is the same on every back end.
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct Faces<'a, S> {
    level: &'a Bsp<'a>,
    shape: S,
}

impl Bsp<'_> {
    /// The triangles that a sphere, AABB, OBB or capsule touches.
    pub fn query<S: Bounded + Intersects<Triangle>>(&self, shape: &S) -> Faces<'_, S> {
        Faces { level: self, shape: *shape }
    }

    /// Sets a bit for each shape of a batch that touches the level.
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
    pub fn overlaps<'w, S: Bounded + Intersects<Triangle>>(
        &self,
        shapes: &Soa<S, impl Storage<S>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error> {
        let words = prefix(words, Hits::words_for(shapes.len()))?;
        let mut touches = shapes.iter().map(|shape| self.query(&shape).any());
        for word in &mut *words {
            *word = (0..64)
                .zip(&mut touches)
                .fold(0, |word, (bit, touch)| word | u64::from(touch) << bit);
        }
        Ok(Hits::new(words, shapes.len()))
    }
}

impl<S: Bounded + Intersects<Triangle>> Faces<'_, S> {
    /// Calls `visit` with each triangle until it breaks.
    pub fn try_for_each<T>(&self, mut visit: impl FnMut(Face) -> ControlFlow<T>) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        self.search(true, &mut |path, reference, face| {
            if self.level.is_first(path, reference) {
                result = visit(face);
            }
            result.is_break()
        });
        result
    }

    /// Calls `visit` with each triangle.
    pub fn for_each(&self, mut visit: impl FnMut(Face)) {
        let _ = self.try_for_each::<()>(|face| {
            visit(face);
            ControlFlow::Continue(())
        });
    }

    /// Writes the triangles' indices to the front of `buffer`, and returns that part.
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    pub fn fill<'b>(&self, buffer: &'b mut [u32]) -> Result<&'b mut [u32], Error> {
        let mut found = Collector::new(buffer);
        self.for_each(|face| found.push(face.index as u32));
        found.finish()
    }

    /// The number of triangles.
    pub fn count(&self) -> usize {
        let mut count = 0;
        self.for_each(|_| count += 1);
        count
    }

    /// Whether there is any triangle.
    pub fn any(&self) -> bool {
        self.search(false, &mut |_, _, _| true)
    }

    /// Offers `stop` each triangle that is touched, and tells whether it took one. Only a search
    /// `in_order` gives it a reference that means something.
    #[inline(never)]
    fn search(&self, in_order: bool, stop: &mut dyn FnMut(&Path, usize, Face) -> bool) -> bool {
        let path = Path::at_rest(self.level, &self.shape.aabb());
        let level = if in_order {
            &Bsp { unpacked: Default::default(), ..*self.level }
        } else {
            self.level
        };
        let found = dispatch!(level.backend, L => {
            let shape = self.shape.wide::<L>();
            level.groups::<L, ()>(
                &path,
                #[inline(always)]
                |group| {
                    for lane in Bits((S::overlap(&shape, &group.triangles) & group.live).bits().into()) {
                        if level.face_in(group, lane).is_some_and(|face| stop(&path, group.first + lane, face)) {
                            return ControlFlow::Break(());
                        }
                    }
                    ControlFlow::Continue(f32::MAX)
                },
            )
        });
        found.is_break()
    }
}
