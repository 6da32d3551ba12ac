//! The one decoder of accessors: bounds-checked, for any stride and component type, dense or sparse.

use std::cell::Cell;
use std::ops::RangeInclusive;

use super::schema::{Accessor, Document, Sparse, item};
use crate::import::{Cause, MOST_TRIANGLES};

/// Enough for 1,000 targets with normals on 170,000 vertices.
pub(super) const MOST_DECODED_NUMBERS: usize = 1 << 30;
/// The indices of the largest mesh.
const MOST_ACCESSOR_NUMBERS: usize = 3 * MOST_TRIANGLES;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: u32) -> Result<Self, Cause> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is not a component type")),
        })
    }

    fn unsigned(code: u32) -> Result<Self, Cause> {
        match Self::of(code)? {
            component @ (Self::U8 | Self::U16 | Self::U32) => Ok(component),
            _ => Err("indices must be unsigned integers".into()),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn bits(bytes: &[u8]) -> u32 {
        bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn float(self, bits: u32, normalized: bool) -> f32 {
        let (value, greatest) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / greatest).max(-1.0) } else { value }
    }
}

/// Where the elements of an array lie in a buffer view.
struct Layout {
    view: usize,
    offset: usize,
    count: usize,
    width: usize,
    component: Component,
}

pub(super) struct Decoder<'a> {
    pub document: &'a Document,
    buffers: &'a [Vec<u8>],
    numbers_left: Cell<usize>,
}

impl<'a> Decoder<'a> {
    pub fn new(document: &'a Document, buffers: &'a [Vec<u8>]) -> Self {
        Self { document, buffers, numbers_left: Cell::new(MOST_DECODED_NUMBERS) }
    }

    pub fn view(&self, index: usize) -> Result<&'a [u8], Cause> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = item(self.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| format!("buffer view {index} runs past the end of buffer {}", view.buffer))
    }

    /// How many elements an accessor claims to have.
    pub fn count(&self, index: usize) -> Result<usize, Cause> {
        Ok(item(&self.document.accessors, index, "accessor")?.count)
    }

    pub fn stored_bytes(&self) -> usize {
        self.buffers.iter().map(Vec::len).sum()
    }

    /// Refuses an accessor that is mostly zeros for want of data, as no positions, indices or times are.
    pub fn need_data(&self, index: usize) -> Result<(), Cause> {
        match item(&self.document.accessors, index, "accessor")? {
            own if own.stored() < own.count / 2 => {
                Err(format!("accessor {index} has no data for its {} elements", own.count))
            }
            _ => Ok(()),
        }
    }

    /// Finite numbers, and how many of them make an element, which is one of `widths`.
    pub fn floats(&self, index: usize, widths: RangeInclusive<usize>) -> Result<(Vec<f32>, usize), Cause> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let decode = || {
            let component = Component::of(accessor.component_type)?;
            let (bits, width) = self.bits(accessor, component, widths)?;
            let floats: Vec<f32> = bits.into_iter().map(|bits| component.float(bits, accessor.normalized)).collect();
            match floats.iter().position(|number| !number.is_finite()) {
                Some(at) => Err(format!("element {} holds {}, not a finite number", at / width, floats[at])),
                None => Ok((floats, width)),
            }
        };
        decode().map_err(|cause: Cause| format!("accessor {index}: {cause}"))
    }

    /// Elements of `N` finite numbers each.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(&self, index: usize) -> Result<Vec<T>, Cause> {
        Ok(self.floats(index, N..=N)?.0.as_chunks::<N>().0.iter().map(|&element| element.into()).collect())
    }

    /// Unsigned integers, `width` to an element.
    pub fn integers(&self, index: usize, width: usize) -> Result<Vec<u32>, Cause> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let decoded = Component::unsigned(accessor.component_type).and_then(|c| self.bits(accessor, c, width..=width));
        decoded.map(|(bits, _)| bits).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn bits(
        &self,
        accessor: &Accessor,
        component: Component,
        widths: RangeInclusive<usize>,
    ) -> Result<(Vec<u32>, usize), Cause> {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .into_iter()
            .find_map(|(kind, width)| (kind == accessor.kind && widths.contains(&width)).then_some(width))
            .ok_or_else(|| format!("its type, {}, is wrong for its use", accessor.kind))?;
        let count = accessor.count;
        let numbers = count.saturating_mul(width);
        if numbers > MOST_ACCESSOR_NUMBERS {
            return Err(format!("it claims {count} elements, and the limit is {}", MOST_ACCESSOR_NUMBERS / width));
        }
        let left = self.numbers_left.get().checked_sub(numbers);
        self.numbers_left.set(left.ok_or_else(|| format!("the model has over {MOST_DECODED_NUMBERS} numbers"))?);

        let mut bits = match accessor.buffer_view {
            Some(view) => self.array(&Layout { view, offset: accessor.byte_offset, count, width, component })?,
            None => vec![0; numbers],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, component, width, &mut bits)?;
        }
        Ok((bits, width))
    }

    fn substitute(&self, sparse: &Sparse, component: Component, width: usize, bits: &mut [u32]) -> Result<(), Cause> {
        let Sparse { count, ref indices, ref values } = *sparse;
        let elements = bits.len() / width;
        if count > elements {
            return Err(format!("it has {count} sparse values for {elements} elements"));
        }
        let values = Layout { view: values.buffer_view, offset: values.byte_offset, count, width, component };
        let component = Component::unsigned(indices.component_type)?;
        let indices = Layout { view: indices.buffer_view, offset: indices.byte_offset, count, width: 1, component };
        for (index, value) in self.array(&indices)?.into_iter().zip(self.array(&values)?.chunks(width)) {
            let element = bits.chunks_mut(width).nth(index as usize);
            element
                .ok_or_else(|| format!("sparse index {index} is past its {elements} elements"))?
                .copy_from_slice(value);
        }
        Ok(())
    }

    fn array(&self, layout: &Layout) -> Result<Vec<u32>, Cause> {
        let &Layout { view, offset, count, width, component } = layout;
        let bytes = self.view(view)?;
        let size = width * component.size();
        let stride = self.document.buffer_views[view].byte_stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            return Err(format!("buffer view {view} has a stride of {stride} bytes, for elements of {size}"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| format!("its {count} elements run past the end of buffer view {view}"))?;
        if stride == size && component.size() == 4 {
            return Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect());
        }
        let mut bits = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride) {
            bits.extend(element[..size].chunks(component.size()).map(Component::bits));
        }
        Ok(bits)
    }
}
