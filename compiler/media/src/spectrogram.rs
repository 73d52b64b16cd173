//! Spectra along an audio file, for drawing.

use std::collections::VecDeque;
use std::path::Path;

use audiograph_dsp::Kernels;
use audiograph_dsp::spectrum::{self, FRAMES};

use crate::{Result, Signal, Source};

/// The spectra of the mean of a file's channels, at even steps.
#[derive(Clone, Debug, Default)]
pub struct Spectrogram {
    /// The frequency of each row, rising by semitones.
    pub rows_hz: Vec<f32>,
    /// For each step, the level of each row in dB.
    pub columns: Vec<Vec<f32>>,
}

/// Decodes a file of `frames` frames once. Each of its `columns` is centred on its own share of the file.
pub fn spectrogram(path: &Path, frames: u64, columns: usize) -> Result<Spectrogram> {
    let (source, kernels) = (Source::open(path)?, Kernels::detect());
    let (mut found, mut window, mut taken) = (Spectrogram::default(), VecDeque::from(vec![0.0; FRAMES]), 0u64);
    let window_end = |column: usize| (2 * column as u64 + 1) * frames / (2 * columns as u64) + FRAMES as u64 / 2;
    let mut push = |sample: f32| {
        window.pop_front();
        window.push_back(sample);
        taken += 1;
        while found.columns.len() < columns && window_end(found.columns.len()) <= taken {
            let levels = spectrum::of(kernels, &std::array::from_fn(|frame| window[frame]), source.sample_rate);
            let column;
            (found.rows_hz, column) = levels.into_iter().unzip();
            found.columns.push(column);
        }
    };
    source.play(&mut |samples| {
        samples.chunks_exact(source.channels()).for_each(|frame| push(frame.iter().sum::<f32>() / frame.len() as f32));
        Ok(())
    })?;
    (0..FRAMES / 2).for_each(|_| push(0.0));
    Ok(found)
}
