//! Tensors from a safetensors file.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use half::{bf16, f16};
use ndarray::{Array, Dimension, IntoDimension};
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};
use skills_core::Digest;

use super::EmbeddingError;

/// An open file of weights. It stays open, since the table of words is half of a model or more
/// and a text needs only a few of its rows.
pub(super) struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    tensors: Metadata,
    data_start: u64,
    /// The fingerprint of the tensors that were taken whole.
    pub(super) digest: Digest,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self, EmbeddingError> {
        let open = || {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let header = io::BufReader::new((&file).take(u64::from_le_bytes(length)));
            let tensors: Metadata = serde_json::from_reader(header)
                .map_err(|_| io::Error::other("it is not a safetensors file"))?;
            let data_start = u64::from_le_bytes(length).saturating_add(8);
            if file.metadata()?.len().saturating_sub(data_start) < tensors.data_len() as u64 {
                return Err(io::Error::other("it is cut short"));
            }
            let (path, file) = (path.to_owned(), file.into());
            Ok(Self { path, file, tensors, data_start, digest: Digest::of([]) })
        };
        open().map_err(|error| EmbeddingError::file(path, error))
    }

    /// The whole of a tensor, which must have this shape.
    pub(super) fn take<D: Dimension>(
        &mut self,
        name: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>, EmbeddingError> {
        let shape = shape.into_dimension();
        let tensor = self.find(name, shape.slice())?;
        let (values, digest) = self.read(&tensor, 0..shape.size())?;
        self.digest = Digest::of([self.digest.to_bytes(), digest.to_bytes()].as_flattened());
        Array::from_shape_vec(shape, values).map_err(|error| self.damaged(error))
    }

    /// A tensor that has this shape, unread.
    pub(super) fn find(&self, name: &str, shape: &[usize]) -> Result<TensorInfo, EmbeddingError> {
        let tensor = self.tensors.info(name).or_else(|| self.tensors.info(&format!("bert.{name}")));
        match tensor {
            Some(tensor) if tensor.shape == shape => Ok(tensor.clone()),
            Some(tensor) => {
                Err(self.damaged(format!("{name} is {:?}, not {shape:?}", tensor.shape)))
            }
            None => Err(self.damaged(format!("it has no {name}"))),
        }
    }

    /// One row of a matrix.
    pub(super) fn row(&self, table: &TensorInfo, row: usize) -> Result<Vec<f32>, EmbeddingError> {
        match table.shape[..] {
            [rows, width] if row < rows => Ok(self.read(table, row * width..(row + 1) * width)?.0),
            _ => Err(self.damaged(format!("it lacks the tokenizer's word {row}"))),
        }
    }

    fn read(
        &self,
        tensor: &TensorInfo,
        values: Range<usize>,
    ) -> Result<(Vec<f32>, Digest), EmbeddingError> {
        let size = tensor.dtype.bitsize() / 8;
        let mut bytes = vec![0; values.len() * size];
        let start = self.data_start + (tensor.data_offsets.0 + values.start * size) as u64;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(|error| self.damaged(error))?;

        let halves = bytes.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half));
        let values = match tensor.dtype {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|v| f32::from_le_bytes(*v)).collect(),
            Dtype::F16 => halves.map(|bits| f16::from_bits(bits).to_f32()).collect(),
            Dtype::BF16 => halves.map(|bits| bf16::from_bits(bits).to_f32()).collect(),
            other => {
                let what = format!("weights of type {other}");
                return Err(EmbeddingError::Unsupported { path: self.path.clone(), what });
            }
        };
        Ok((values, Digest::of(bytes)))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> EmbeddingError {
        EmbeddingError::file(&self.path, cause)
    }
}
