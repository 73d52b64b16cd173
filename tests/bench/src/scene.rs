//! The workloads, in terms that every engine understands.

use std::f32::consts::TAU;

pub const RATE: u32 = 48_000;
pub const CLIP_RATE: u32 = 44_100;

/// The frames in a callback.
pub const CALLBACK: usize = 256;

/// W2's filter, buses and reverb send.
pub const CUTOFF_HZ: f32 = 4000.0;
pub const BUSES: usize = 4;
pub const SEND_GAIN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    Authored,
    AuthoredFiltered,
    Moving,
    Filtered,
    Binaural,
    Crowded,
    LessCrowded,
    Uncached,
    Convolution,
}

impl Workload {
    pub const ALL: [Self; 9] = [
        Self::Authored,
        Self::AuthoredFiltered,
        Self::Moving,
        Self::Filtered,
        Self::Binaural,
        Self::Crowded,
        Self::LessCrowded,
        Self::Uncached,
        Self::Convolution,
    ];

    /// Its name on the command line.
    pub fn key(self) -> &'static str {
        ["authored", "authored-w2", "w1", "w2", "w3", "w4", "w4-1023", "uncached", "convolution"][self as usize]
    }

    pub fn title(self) -> &'static str {
        [
            "Authored: W1 with a container, a curve and a duck",
            "Authored W2",
            "W1: 256 moving voices",
            "W2: W1 with filters, buses and a reverb",
            "W3: 64 binaural voices",
            "W4: 4,096 sounds, 256 mixed",
            "W4 with the 1,023 sounds that SoLoud holds",
            "W1 with 256 clips of 8 s",
            "Convolution, 4 s stereo",
        ][self as usize]
    }

    /// How many times faster than the fastest peer Audiograph means to be.
    pub fn goal(self) -> f64 {
        [2.0, 3.0, 2.0, 3.5, 4.0, 2.0, 2.0, 1.5, 2.0][self as usize]
    }

    pub fn scene(self) -> Scene {
        let clips =
            |count: u64, seconds: usize| (0..count).map(|seed| noise(seed, seconds * CLIP_RATE as usize)).collect();
        let (voices, sounds) = match self {
            Self::Binaural => (64, 64),
            Self::Crowded => (256, 4096),
            Self::LessCrowded => (256, 1023),
            Self::Convolution => (1, 1),
            _ => (256, 256),
        };
        // The response is level and has unit energy, so that an engine which cuts it short is too quiet.
        let frames = 4 * RATE as usize;
        let tap = |&x: &i16| f32::from(x) / 16384.0 * (3.0 / frames as f32).sqrt();
        let response = || [1000, 1001].map(|seed| noise(seed, frames).iter().map(tap).collect());
        let (workload, is_authored) = match self {
            Self::Authored => (Self::Moving, true),
            Self::AuthoredFiltered => (Self::Filtered, true),
            bare => (bare, false),
        };
        Scene {
            workload,
            is_authored,
            resampler: (!is_authored).then_some("Medium"),
            clips: if self == Self::Uncached { clips(256, 8) } else { clips(32, 2) },
            sounds: (0..sounds).map(|index| Sound::orbiting(index, index < voices)).collect(),
            voices,
            response: (self == Self::Convolution).then(response),
        }
    }
}

/// What an engine is asked to play.
#[derive(Clone)]
pub struct Scene {
    /// The bare one, since the peers have nothing to author.
    pub workload: Workload,
    pub is_authored: bool,
    /// Audiograph's, in place of its default.
    pub resampler: Option<&'static str>,
    /// Mono loops at [`CLIP_RATE`]. Each sound plays the next.
    pub clips: Vec<Vec<i16>>,
    /// The first `voices` of these are the loudest.
    pub sounds: Vec<Sound>,
    pub voices: usize,
    pub response: Option<[Vec<f32>; 2]>,
}

impl Scene {
    /// The same with so little to do that no engine would cut corners, and the share of the power that it should have.
    pub fn reference(&self) -> (Self, f64) {
        let voices = self.voices.min(16);
        let click = || [0, 1].map(|_| (0..256).map(|i| f32::from(i == 0)).collect());
        let (sounds, clips) = (self.sounds[..voices].to_vec(), self.clips[..16].to_vec());
        let scene = Self { sounds, clips, voices, response: self.response.as_ref().map(|_| click()), ..*self };
        (scene, voices as f64 / self.voices as f64)
    }

    pub fn float_clips(&self) -> impl Iterator<Item = Vec<f32>> {
        self.clips.iter().map(|clip| clip.iter().map(|&x| f32::from(x) / 32768.0).collect())
    }
}

/// A looping sound that circles the listener. Its gain falls as one over its distance.
#[derive(Clone, Copy)]
pub struct Sound {
    pub pitch: f32,
    pub gain: f32,
    pub radius: f32,
    pub start_turns: f32,
    pub turns_per_s: f32,
}

impl Sound {
    /// Loud ones all arrive at the same level, so that dropping any of them shows. The rest are 33 dB down or more.
    pub fn orbiting(index: usize, is_loud: bool) -> Self {
        let spread = |step: f64| (index as f64 * step + 0.3).fract() as f32;
        let radius = 2.0 + 18.0 * spread(0.754_877_666);
        Self {
            pitch: 0.8 + 0.45 * spread(0.618_033_989),
            gain: radius / 40.0 * if is_loud { 1.0 } else { 0.01 + 0.01 * spread(0.324_717_957) },
            radius,
            start_turns: spread(0.569_840_291),
            turns_per_s: 0.2 + 0.3 * spread(0.414_213_562),
        }
    }

    pub fn position(&self, seconds: f32) -> [f32; 3] {
        let (sin, cos) = ((self.start_turns + self.turns_per_s * seconds) * TAU).sin_cos();
        [self.radius * sin, 0.0, -self.radius * cos]
    }
}

/// White noise at half of full scale.
pub fn noise(seed: u64, frames: usize) -> Vec<i16> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(2 * seed + 1));
    let states = std::iter::successors(Some(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)), step);
    states.skip(2).take(frames).map(|state| (state >> 48) as i16 / 2).collect()
}
