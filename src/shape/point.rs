use super::Twin;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;

shape!(Vec3, Wide3, 3);

impl<L: Lanes> Twin<L> for Wide3<L> {
    #[inline(always)]
    fn read(column: impl Fn(usize) -> L) -> Self {
        Wide3::read(&column, 0)
    }

    #[inline(always)]
    fn write(&self, mut column: impl FnMut(usize, L)) {
        Wide3::write(*self, &mut column, 0);
    }

    #[inline(always)]
    fn is_valid(&self) -> L::Mask {
        self.is_number()
    }
}
