//! Embree's entries, through the loops in `embree.c`.

use std::ffi::c_void;

use widehit::{Ray, Triangle};

use crate::race::{Entry, entry};

type Scene = *mut c_void;
type Cast = unsafe extern "C" fn(Scene, *const Ray, usize) -> usize;
type Pack = unsafe extern "C" fn(*const Ray, usize) -> *mut c_void;
type CastPackets = unsafe extern "C" fn(Scene, *mut c_void, usize, bool) -> usize;

unsafe extern "C" {
    fn embree_scene(
        triangles: *const Triangle,
        len: usize,
        high_quality: bool,
        is_robust: bool,
    ) -> Scene;
    fn embree_nearest(scene: Scene, rays: *const Ray, len: usize) -> usize;
    fn embree_any(scene: Scene, rays: *const Ray, len: usize) -> usize;
    fn embree_pack8(rays: *const Ray, len: usize) -> *mut c_void;
    fn embree_pack16(rays: *const Ray, len: usize) -> *mut c_void;
    fn embree_packets8(scene: Scene, packets: *mut c_void, len: usize, coherent: bool) -> usize;
    fn embree_packets16(scene: Scene, packets: *mut c_void, len: usize, coherent: bool) -> usize;
}

fn scenes(triangles: &[Triangle], is_robust: bool) -> [(&'static str, Scene); 2] {
    // SAFETY: the pointer and the length are those of a slice.
    let scene =
        |high: bool| unsafe { embree_scene(triangles.as_ptr(), triangles.len(), high, is_robust) };
    [("medium", scene(false)), ("high", scene(true))]
}

fn singly<'a>(
    triangles: &[Triangle],
    rays: &'a [Ray],
    cast: Cast,
    is_robust: bool,
) -> Vec<Entry<'a>> {
    let entries = scenes(triangles, is_robust).map(|(quality, scene)| {
        // SAFETY: the scene is never released, and the rays are a slice.
        entry(format!("Embree {quality}"), move || unsafe {
            cast(scene, rays.as_ptr(), rays.len())
        })
    });
    entries.into()
}

pub fn nearest<'a>(triangles: &[Triangle], rays: &'a [Ray], is_robust: bool) -> Vec<Entry<'a>> {
    singly(triangles, rays, embree_nearest, is_robust)
}

pub fn any<'a>(triangles: &[Triangle], rays: &'a [Ray]) -> Vec<Entry<'a>> {
    singly(triangles, rays, embree_any, true)
}

/// Endless rays, in packets of each width and with each of Embree's two traversals.
pub fn packets(triangles: &[Triangle], rays: &[Ray]) -> Vec<Entry<'static>> {
    let widths: [(u8, Pack, CastPackets); 2] =
        [(8, embree_pack8, embree_packets8), (16, embree_pack16, embree_packets16)];
    let (mut entries, len) = (Vec::new(), rays.len());
    for (quality, scene) in scenes(triangles, true) {
        for (width, pack, cast) in widths {
            // SAFETY: the rays are a slice.
            let packets: *mut c_void = unsafe { pack(rays.as_ptr(), len) };
            entries.extend([("", false), (" coherent", true)].map(|(mode, coherent)| {
                // SAFETY: the packets hold `len` rays at this width, and are never freed.
                entry(format!("Embree {quality} x{width}{mode}"), move || unsafe {
                    cast(scene, packets, len, coherent)
                })
            }));
        }
    }
    entries
}
