//! Compiled pipelines, kept on disk between runs. Losing the file only costs time, so its errors are ignored.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ash::vk;

use crate::{DeviceInfo, GpuError};

pub(crate) struct PipelineCache {
    pub raw: vk::PipelineCache,
    path: Option<PathBuf>,
    loaded_sum: [u8; 8],
}

/// Drivers trust the data that they are given, so the file starts with this sum of the rest.
fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}

impl PipelineCache {
    pub fn load(device: &ash::Device, info: &DeviceInfo) -> Result<Self, GpuError> {
        let chosen = std::env::var_os("VGEO_CACHE").filter(|folder| !folder.is_empty());
        let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("vgeo")));
        let name: String = format!("{:032x}.bin", u128::from_be_bytes(info.cache_id));
        let path: Option<PathBuf> = folder.map(|folder| folder.join("pipelines").join(name));
        let file: Vec<u8> = path.as_ref().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let data: &[u8] =
            file.split_first_chunk().filter(|(sum, data)| **sum == checksum(data)).map_or(&[], |(_, data)| data);
        // SAFETY: the data is empty, or what this driver wrote.
        let raw =
            unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None) }?;
        Ok(Self { raw, path, loaded_sum: checksum(data) })
    }

    /// # Safety
    /// `device` made this cache, which is not used afterwards.
    pub unsafe fn save_and_destroy(&self, device: &ash::Device) {
        // SAFETY: as the caller promises.
        let data: Vec<u8> = unsafe {
            let data: Vec<u8> = device.get_pipeline_cache_data(self.raw).unwrap_or_default();
            device.destroy_pipeline_cache(self.raw, None);
            data
        };
        if let Some(path) = self.path.as_ref().filter(|_| checksum(&data) != self.loaded_sum) {
            let _ = save(path, &data);
        }
    }
}

fn save(path: &Path, data: &[u8]) -> io::Result<()> {
    let folder: &Path = path.parent().expect("the cache file is in a folder");
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&checksum(data))?;
    file.write_all(data)?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}
