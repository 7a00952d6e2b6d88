//! The vector file: fixed-size slots, each an `f32` scale and one `i8` per dimension.
//!
//! Slots are appended and synced before the tantivy commit that points at them, so that commit
//! publishes keywords and vectors together.

use std::{fs::File, io, ops::Range, os::unix::fs::FileExt, path::Path};

use memmap2::{Mmap, MmapOptions};
use multiversion::multiversion;

const SCALE_BYTES: usize = size_of::<f32>();
/// 12 bits keep a query's rounding negligible, and sums over 8,000 dimensions inside an `i32`.
const QUERY_PEAK: f32 = 2047.0;

pub(crate) struct VectorFile {
    file: File,
    dimensions: usize,
    slots: usize,
    is_synced: bool,
}

/// The committed slots, for searching.
pub(crate) struct Vectors {
    map: Mmap,
    slot_bytes: usize,
}

pub(crate) struct QueryVector {
    scale: f32,
    values: Vec<i16>,
}

impl VectorFile {
    /// Drops the slots beyond `committed`, which a crash left behind.
    pub fn open(path: &Path, dimensions: usize, committed: usize) -> io::Result<Self> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let vectors = Self { file, dimensions, slots: committed, is_synced: true };
        if vectors.file.metadata()?.len() < vectors.offset(committed) {
            return Err(io::Error::other("the vector file is shorter than the index says"));
        }
        vectors.file.set_len(vectors.offset(committed))?;
        Ok(vectors)
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    /// `vectors` holds whole vectors, one after another.
    pub fn append(&mut self, vectors: &[f32]) -> io::Result<Range<usize>> {
        let mut bytes = Vec::new();
        for vector in vectors.chunks_exact(self.dimensions) {
            let scale = scale_for(vector, i8::MAX.into());
            bytes.extend(scale.to_le_bytes());
            bytes.extend(vector.iter().map(|value| (value / scale).round() as i8 as u8));
        }
        let first = self.slots;
        self.write(first, &bytes)?;
        self.slots += vectors.len() / self.dimensions;
        Ok(first..self.slots)
    }

    pub fn erase(&mut self, slots: Range<usize>) -> io::Result<()> {
        self.write(slots.start, &vec![0; slots.len() * self.slot_bytes()])
    }

    pub fn sync(&mut self) -> io::Result<()> {
        if !self.is_synced {
            self.file.sync_data()?;
            self.is_synced = true;
        }
        Ok(())
    }

    #[expect(unsafe_code)]
    pub fn map(&self) -> io::Result<Vectors> {
        // SAFETY: the data folder's lock keeps other processes out, and this one never shrinks the
        // file below its committed slots. Erasing zeroes bytes under a reader, but any bytes are a
        // valid slot, and the passage that they belonged to is being removed.
        let map =
            unsafe { MmapOptions::new().len(self.slots * self.slot_bytes()).map(&self.file)? };
        Ok(Vectors { map, slot_bytes: self.slot_bytes() })
    }

    fn write(&mut self, slot: usize, bytes: &[u8]) -> io::Result<()> {
        self.is_synced &= bytes.is_empty();
        self.file.write_all_at(bytes, self.offset(slot))
    }

    fn slot_bytes(&self) -> usize {
        SCALE_BYTES + self.dimensions
    }

    fn offset(&self, slot: usize) -> u64 {
        (slot * self.slot_bytes()) as u64
    }
}

impl Vectors {
    /// The cosine between the query and each of `slots`.
    pub fn similarities<'a>(
        &'a self,
        query: &'a QueryVector,
        slots: Range<usize>,
    ) -> impl Iterator<Item = f32> + 'a {
        let bytes = self.map.get(slots.start * self.slot_bytes..slots.end * self.slot_bytes);
        bytes.unwrap_or_default().chunks_exact(self.slot_bytes).filter_map(|slot| {
            let (scale, values) = slot.split_first_chunk()?;
            let dot = dot(&query.values, bytemuck::cast_slice(values));
            Some(dot as f32 * f32::from_le_bytes(*scale) * query.scale)
        })
    }
}

impl QueryVector {
    pub fn new(vector: &[f32]) -> Self {
        let scale = scale_for(vector, QUERY_PEAK);
        Self { scale, values: vector.iter().map(|value| (value / scale).round() as i16).collect() }
    }
}

fn scale_for(vector: &[f32], peak: f32) -> f32 {
    vector.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs())) / peak
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(query: &[i16], stored: &[i8]) -> i32 {
    query.iter().zip(stored).map(|(&q, &s)| i32::from(q) * i32::from(s)).sum()
}
