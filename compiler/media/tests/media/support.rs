use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use audiograph_media::{Prepared, Recipe, Result, Signal, Source};
use tempfile::NamedTempFile;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

pub fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

pub fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// A prepared clip with its samples by channel.
pub struct Imported {
    pub clip: Prepared,
    pub channels: Vec<Vec<f32>>,
}

impl Imported {
    pub fn markers(&self) -> Vec<(&str, u64)> {
        self.clip.cues.markers.iter().map(|marker| (marker.name.as_str(), marker.frame)).collect()
    }
}

pub fn import_with(bytes: &[u8], recipe: &Recipe) -> Result<Imported> {
    let file = file(bytes);
    let clip = Prepared::new(Source::open(file.path())?, recipe)?;
    let (samples, count) = (clip.to_vec()?, clip.channels());
    assert_eq!(samples.len() as u64, clip.levels.frames * count as u64);
    let channels = (0..count).map(|channel| samples.iter().skip(channel).step_by(count).copied().collect()).collect();
    Ok(Imported { clip, channels })
}

pub fn import(bytes: &[u8]) -> Imported {
    import_with(bytes, &Recipe::default()).unwrap()
}

pub fn refusal(bytes: &[u8], recipe: &Recipe) -> audiograph_media::Error {
    import_with(bytes, recipe).err().expect("the file was accepted")
}

pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &words(&[body.len() as u32]), body, &vec![0; body.len() % 2]].concat()
}

pub fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// An ID3v2.4 tag of custom fields.
pub fn id3(fields: &[(&str, &str)]) -> Vec<u8> {
    let sized = |size: usize| [21, 14, 7, 0].map(|shift| (size >> shift & 127) as u8);
    let frame = |(key, value): &(&str, &str)| {
        let body = format!("\x03{key}\0{value}");
        [b"TXXX".as_slice(), &sized(body.len()), &[0, 0], body.as_bytes()].concat()
    };
    let frames: Vec<u8> = fields.iter().flat_map(frame).collect();
    [b"ID3\x04\0\0".as_slice(), &sized(frames.len()), &frames].concat()
}

pub fn id3_v1() -> Vec<u8> {
    [b"TAG".as_slice(), &[b'x'; 125]].concat()
}

/// The body of a `fmt ` chunk.
pub fn format(tag: u32, channels: u32, rate: u32, bits: u32) -> Vec<u8> {
    let block = channels * bits.div_ceil(8);
    words(&[tag | channels << 16, rate, rate * block, block | bits << 16])
}

/// A float WAV file, with any further chunks.
pub fn wav(rate: u32, channels: &[Vec<f32>], more: &[Vec<u8>]) -> Vec<u8> {
    let frame = |frame: usize| channels.iter().flat_map(move |channel| channel[frame].to_le_bytes());
    let data: Vec<u8> = (0..channels[0].len()).flat_map(frame).collect();
    riff(&[chunk(b"fmt ", &format(3, channels.len() as u32, rate, 32)), chunk(b"data", &data), more.concat()])
}

/// A `smpl` chunk with one forward loop, whose last frame is `end - 1`.
pub fn sampler(start: u32, end: u32) -> Vec<u8> {
    chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, start, end - 1, 0, 0]))
}

pub fn sine(hz: f64, amplitude: f64, rate: u32, frames: usize) -> Vec<f32> {
    (0..frames).map(|frame| (amplitude * (TAU * hz * frame as f64 / f64::from(rate)).sin()) as f32).collect()
}

/// Uniform in -1 to 1.
pub fn noise(seed: u64, frames: usize) -> Vec<f32> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let next = |_| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 40) as f32 / 8_388_608.0 - 1.0
    };
    (0..frames).map(next).collect()
}

pub fn rms(samples: &[f32]) -> f64 {
    (samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

pub fn peak(samples: &[f32]) -> f64 {
    samples.iter().fold(0.0, |peak, sample| f64::from(sample.abs()).max(peak))
}

pub fn db(gain: f64) -> f64 {
    20.0 * gain.log10()
}

/// How far the difference lies under `wanted`.
pub fn clean_db(found: &[f32], wanted: &[f32]) -> f64 {
    db(rms(wanted) / rms(&found.iter().zip(wanted).map(|(a, b)| a - b).collect::<Vec<_>>()))
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "{found} is not within {tolerance} of {wanted}");
}
