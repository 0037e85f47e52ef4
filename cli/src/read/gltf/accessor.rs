//! Typed arrays in buffers. Every count is checked against the bytes before memory is taken for it.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::buffer;
use super::document::{Document, item};

type Decode = fn(&[u8]) -> f64;

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    size: usize,
    decode: Decode,
    /// What stands for one in a normalized accessor.
    unit: f64,
}

impl Component {
    fn new(code: u32) -> Result<Self> {
        let (size, decode, unit): (usize, Decode, f64) = match code {
            5120 => (1, |b| (b[0] as i8).into(), 127.0),
            5121 => (1, |b| b[0].into(), 255.0),
            5122 => (2, |b| i16::from_le_bytes([b[0], b[1]]).into(), 32767.0),
            5123 => (2, |b| u16::from_le_bytes([b[0], b[1]]).into(), 65535.0),
            5125 => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
            5126 => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
            _ => bail!("unknown component type {code}"),
        };
        Ok(Self { size, decode, unit })
    }
}

pub(super) struct Accessors<'a> {
    document: &'a Document,
    binary: Option<&'a [u8]>,
    path: Option<&'a Path>,
    /// Loaded on first use, so that those of textures and animations may be missing.
    buffers: Vec<Option<Cow<'a, [u8]>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, path: Option<&'a Path>) -> Self {
        Self { document, binary, path, buffers: vec![None; document.buffers.len()] }
    }

    /// The elements of an accessor, `N` numbers each.
    pub fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>> {
        self.elements(index).with_context(|| format!("accessor {index}"))
    }

    fn elements<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let shape = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        ensure!(accessor.shape == shape, "its type is {}, and must be {shape}", accessor.shape);
        let (component, count) = (Component::new(accessor.component_type)?, accessor.count);

        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => self.array(view, accessor.byte_offset, count, component)?,
            (None, Some(sparse)) => {
                // No bytes stand behind these zeros, so the buffer of the rest has to bound them.
                let view =
                    item(&self.document.buffer_views, sparse.values.buffer_view, "buffer view")?;
                let limit = self.buffer(view.buffer)?.len().max(1 << 16);
                ensure!(count <= limit, "it claims {count} elements, far more than the file holds");
                vec![[0.0; N]; count]
            }
            (None, None) => bail!("it has no data; Draco or other compression is not supported"),
        };
        if let Some(sparse) = &accessor.sparse {
            let (at, to) = (&sparse.indices, &sparse.values);
            let position = Component::new(at.component_type.unwrap_or_default())?;
            let positions = self.array(at.buffer_view, at.byte_offset, sparse.count, position)?;
            let values = self.array(to.buffer_view, to.byte_offset, sparse.count, component)?;
            for ([position], value) in positions.into_iter().zip(values) {
                elements[to_index(position, count)?] = value;
            }
        }
        if accessor.normalized {
            for value in elements.as_flattened_mut() {
                *value = (*value / component.unit).clamp(-1.0, 1.0);
            }
        }
        Ok(elements)
    }

    fn array<const N: usize>(
        &mut self,
        view: usize,
        offset: usize,
        count: usize,
        component: Component,
    ) -> Result<Vec<[f64; N]>> {
        let view = item(&self.document.buffer_views, view, "buffer view")?;
        let bytes = self.buffer(view.buffer)?.get(view.byte_offset..);
        let bytes = bytes.and_then(|rest| rest.get(..view.byte_length)?.get(offset..));
        let bytes = bytes.context("its buffer view claims more than the buffer holds")?;

        let size = N * component.size;
        let stride = view.byte_stride.filter(|&stride| stride != 0).unwrap_or(size);
        ensure!(stride >= size, "a stride of {stride} bytes is shorter than an element");
        let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        ensure!(count <= held, "it claims {count} elements, but its buffer view holds {held}");
        let element = |bytes: &[u8]| {
            std::array::from_fn(|at| (component.decode)(&bytes[at * component.size..]))
        };
        Ok(bytes.chunks(stride).take(count).map(element).collect())
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8]> {
        let buffer = item(&self.document.buffers, index, "buffer")?;
        Ok(match &mut self.buffers[index] {
            Some(bytes) => bytes,
            empty => empty.insert(
                buffer::load(buffer, self.binary, self.path)
                    .with_context(|| format!("buffer {index}"))?,
            ),
        })
    }
}

pub(super) fn to_index(value: f64, count: usize) -> Result<usize> {
    let index = value as usize;
    ensure!(
        index as f64 == value && index < count,
        "index {value}, but there are {count} elements"
    );
    Ok(index)
}
