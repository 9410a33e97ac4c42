//! Tensors from a safetensors file, which is mapped so that only what is used gets read.

use std::{
    borrow::Cow,
    fs::File,
    io,
    ops::{Deref, Range},
    path::Path,
    sync::Arc,
};

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};

use crate::Error;

pub(crate) struct Weights {
    file: Arc<Mmap>,
    tensors: Metadata,
    data_start: usize,
    /// Where in the file the tensors that were taken whole lie.
    taken: Vec<Range<usize>>,
}

/// A tensor's values, row by row.
pub(crate) enum Tensor {
    /// The file has them in the form that the CPU takes.
    Mapped(Arc<Mmap>, Range<usize>),
    Converted(Vec<f32>),
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let file = map(path).map_err(|error| Error::Unreadable(error.to_string()))?;
        let Some((tensors, data_start)) = header(&file) else {
            return Err(Error::Unreadable("it is not a safetensors file".to_owned()));
        };
        if file.len() - data_start < tensors.data_len() {
            return Err(Error::Unreadable("it is cut short".to_owned()));
        }
        Ok(Self { file: file.into(), tensors, data_start, taken: Vec::new() })
    }

    /// The whole of a tensor, which must have this shape.
    pub(crate) fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let tensor = self.find(name, shape)?;
        let bytes = self.place(&tensor, 0..shape.iter().product());
        self.taken.push(bytes.clone());
        Ok(match self.floats(tensor.dtype, bytes.clone())? {
            Cow::Borrowed(_) => Tensor::Mapped(Arc::clone(&self.file), bytes),
            Cow::Owned(values) => Tensor::Converted(values),
        })
    }

    /// A tensor that has this shape, unread.
    pub(crate) fn find(&self, name: &str, shape: &[usize]) -> Result<TensorInfo, Error> {
        let tensor = self.tensors.info(name).or_else(|| self.tensors.info(&format!("bert.{name}")));
        match tensor {
            Some(tensor) if tensor.shape == shape => Ok(tensor.clone()),
            Some(tensor) => {
                Err(Error::Unreadable(format!("{name} is {:?}, not {shape:?}", tensor.shape)))
            }
            None => Err(Error::Unreadable(format!("it has no {name}"))),
        }
    }

    /// One row of the table of words, which is half of a model or more.
    pub(crate) fn row(&self, table: &TensorInfo, row: usize) -> Result<Cow<'_, [f32]>, Error> {
        match table.shape[..] {
            [rows, width] if row < rows => {
                self.floats(table.dtype, self.place(table, row * width..(row + 1) * width))
            }
            _ => Err(Error::Unreadable(format!("it lacks the tokenizer's word {row}"))),
        }
    }

    /// The bytes of each tensor that was taken whole.
    pub(crate) fn taken(&self) -> impl Iterator<Item = &[u8]> {
        self.taken.iter().map(|bytes| &self.file[bytes.clone()])
    }

    /// Where in the file these of a tensor's values lie.
    fn place(&self, tensor: &TensorInfo, values: Range<usize>) -> Range<usize> {
        let size = tensor.dtype.bitsize() / 8;
        let start = self.data_start + tensor.data_offsets.0;
        start + values.start * size..start + values.end * size
    }

    fn floats(&self, dtype: Dtype, bytes: Range<usize>) -> Result<Cow<'_, [f32]>, Error> {
        let bytes = &self.file[bytes];
        // The cast fails if the file does not align its tensors, as early writers did not.
        if dtype == Dtype::F32
            && cfg!(target_endian = "little")
            && let Ok(values) = bytemuck::try_cast_slice(bytes)
        {
            return Ok(Cow::Borrowed(values));
        }
        let halves = bytes.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half));
        match dtype {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().map(|v| f32::from_le_bytes(*v)).collect()),
            Dtype::F16 => Ok(halves.map(|bits| f16::from_bits(bits).to_f32()).collect()),
            Dtype::BF16 => Ok(halves.map(|bits| bf16::from_bits(bits).to_f32()).collect()),
            other => Err(Error::Unsupported(format!("weights of type {other}"))),
        }
    }
}

impl Deref for Tensor {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::Mapped(file, bytes) => bytemuck::cast_slice(&file[bytes.clone()]),
            Self::Converted(values) => values,
        }
    }
}

#[expect(unsafe_code, reason = "copying the weights would take longer than embedding a message")]
fn map(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: the file must not be written to while it is mapped, which `Bert::load` asks of its
    // caller. Hugging Face's clients and ours only ever rename a finished file into place.
    unsafe { Mmap::map(&file) }
}

/// The file's table of contents, and where its data starts.
fn header(file: &[u8]) -> Option<(Metadata, usize)> {
    let (length, rest) = file.split_first_chunk::<8>()?;
    let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
    let tensors = serde_json::from_slice(rest.get(..length)?).ok()?;
    Some((tensors, 8 + length))
}
