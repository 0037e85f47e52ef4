//! Typed arrays in buffers.
//!
//! Many primitives may each use a little of one accessor, so an element is decoded only when it is
//! asked for. Opening an accessor checks its count against its bytes.

use std::cell::OnceCell;
use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::buffer::Buffers;
use super::document::{Document, Whole, item};

/// The most elements that need no bytes behind them, in a file whose buffers are all shorter.
const MAX_ZEROS: usize = 1 << 16;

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
    fn new(Whole(code): Whole) -> Result<Self> {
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

/// Elements at even steps in a buffer view.
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Strided<'a> {
    fn at(&self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..]
    }
}

/// An accessor whose elements are all there.
struct Checked<'a> {
    len: usize,
    component: Component,
    normalized: bool,
    /// `None` for zeros.
    base: Option<Strided<'a>>,
    sparse: HashMap<usize, &'a [u8]>,
}

/// The elements of an accessor, `N` numbers each.
#[derive(Clone, Copy)]
pub(super) struct Elements<'a, const N: usize>(&'a Checked<'a>);

impl<'a, const N: usize> Elements<'a, N> {
    pub fn len(self) -> usize {
        self.0.len
    }

    /// `index` must be below the length.
    pub fn get(self, index: usize) -> [f64; N] {
        let Checked { component, normalized, base, sparse, .. } = self.0;
        let stored = sparse.get(&index).copied().or_else(|| Some(base.as_ref()?.at(index)));
        std::array::from_fn(|at| {
            let value =
                stored.map_or(0.0, |bytes| (component.decode)(&bytes[at * component.size..]));
            if *normalized { (value / component.unit).clamp(-1.0, 1.0) } else { value }
        })
    }
}

pub(super) struct Accessors<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    checked: Vec<OnceCell<Checked<'a>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Self {
        Self {
            document,
            buffers,
            checked: document.accessors.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn open<const N: usize>(&self, index: Whole) -> Result<Elements<'_, N>> {
        self.checked(index, N).map(Elements).with_context(|| format!("accessor {}", index.0))
    }

    fn checked(&self, index: Whole, width: usize) -> Result<&Checked<'a>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        ensure!(accessor.shape == shape, "its type is {}, and must be {shape}", accessor.shape);
        if let Some(checked) = self.checked[index.0].get() {
            return Ok(checked);
        }

        let (component, Whole(len)) = (Component::new(accessor.component_type)?, accessor.count);
        let size = width * component.size;
        let base =
            accessor.buffer_view.map(|view| self.strided(view, accessor.byte_offset, len, size));
        if base.is_none() {
            let has_draco = self.document.extensions_used.iter().any(|name| name.contains("draco"));
            ensure!(
                !has_draco || accessor.sparse.is_some(),
                "it has no data but in Draco compression, which is not supported"
            );
            ensure!(
                len <= MAX_ZEROS || self.buffers.any_holds(len),
                "it claims {len} elements, far more than the file holds"
            );
        }
        let (base, mut replaced) = (base.transpose()?, HashMap::new());
        if let Some(sparse) = &accessor.sparse {
            let (at, to, Whole(count)) = (&sparse.indices, &sparse.values, sparse.count);
            let position = Component::new(at.component_type.unwrap_or_default())?;
            let positions = self.strided(at.buffer_view, at.byte_offset, count, position.size)?;
            let values = self.strided(to.buffer_view, to.byte_offset, count, size)?;
            for row in 0..count {
                replaced
                    .insert(to_index((position.decode)(positions.at(row)), len)?, values.at(row));
            }
        }
        let checked =
            Checked { len, component, normalized: accessor.normalized, base, sparse: replaced };
        Ok(self.checked[index.0].get_or_init(|| checked))
    }

    fn strided(
        &self,
        view: Whole,
        offset: Whole,
        count: usize,
        size: usize,
    ) -> Result<Strided<'a>> {
        let view = item(&self.document.buffer_views, view, "buffer view")?;
        let bytes = self.buffers.get(view.buffer)?.get(view.byte_offset.0..);
        let bytes = bytes.and_then(|rest| rest.get(..view.byte_length.0)?.get(offset.0..));
        let bytes = bytes.context("its buffer view claims more than the buffer holds")?;

        let stride =
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0).unwrap_or(size);
        ensure!(stride >= size, "a stride of {stride} bytes is shorter than an element");
        let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        ensure!(count <= held, "it claims {count} elements, but its buffer view holds {held}");
        Ok(Strided { bytes, stride })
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
