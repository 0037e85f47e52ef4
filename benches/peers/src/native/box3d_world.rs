//! Box3D's broad phase, driven as its own world drives it.

use std::ffi::{c_int, c_void};

use boxddd_sys::ffi::*;
use widehit::Aabb;

use super::box3d::bounds;
use crate::support::drift::Tracker;
use crate::worlds::Fattened;

pub struct Box3d {
    tree: b3DynamicTree,
    proxies: Vec<c_int>,
    fattened: Fattened,
    is_built: bool,
}

impl Box3d {
    pub fn new(len: usize) -> Self {
        // SAFETY: it takes any capacity.
        let tree = unsafe { b3DynamicTree_Create(len as c_int) };
        Self { tree, proxies: vec![0; len], fattened: Fattened::new(len), is_built: false }
    }
}

impl Tracker for Box3d {
    fn insert(&mut self, number: usize, aabb: Aabb) {
        let fat = bounds(&self.fattened.insert(number, aabb));
        // SAFETY: the tree is never destroyed.
        self.proxies[number] =
            unsafe { b3DynamicTree_CreateProxy(&mut self.tree, fat, 1, number as u64) };
    }

    fn set(&mut self, odds: usize, boxes: &[Aabb]) {
        for (number, &aabb) in (0..).step_by(odds).zip(boxes) {
            if let Some(fat) = self.fattened.set(number, aabb) {
                // SAFETY: the proxy is in the tree.
                unsafe {
                    b3DynamicTree_EnlargeProxy(&mut self.tree, self.proxies[number], bounds(&fat))
                };
            }
        }
    }

    fn remove(&mut self, number: usize) {
        // SAFETY: as above.
        unsafe { b3DynamicTree_DestroyProxy(&mut self.tree, self.proxies[number]) };
    }

    fn update(&mut self) -> usize {
        unsafe extern "C" fn offer(_: c_int, other: u64, visit: *mut c_void) -> bool {
            // SAFETY: the context is the `visit` below.
            unsafe { (*visit.cast::<&mut dyn FnMut(usize)>())(other as usize) };
            true
        }
        let found: usize = self.fattened.new_candidates(|fat, mut visit| {
            // SAFETY: the callback takes this context.
            unsafe {
                b3DynamicTree_Query(
                    &self.tree,
                    bounds(fat),
                    1,
                    false,
                    Some(offer),
                    (&raw mut visit).cast(),
                )
            };
        });
        // SAFETY: the tree is never destroyed. After the first time, only its enlarged nodes are rebuilt.
        unsafe {
            b3DynamicTree_Rebuild(&mut self.tree, !std::mem::replace(&mut self.is_built, true))
        };
        found
    }
}
