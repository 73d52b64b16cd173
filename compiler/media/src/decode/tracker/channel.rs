//! One channel of a module: its note, and the effects that shape it tick by tick.

use super::Tracker;
use super::module::{AMIGA_PERIODS, Cell, Module, Sample, finetune};

/// A PAL Amiga fetches one sample in every `period` of these.
const CLOCK_HZ: f64 = 3_546_895.0;

/// Vibrato or tremolo.
#[derive(Default)]
struct Wobble {
    /// In 64ths of a cycle.
    phase: u8,
    speed: u8,
    depth: u8,
    /// Sine, ramp or square. With 4 added, it runs on across notes.
    shape: u8,
}

impl Wobble {
    /// Gives up to 255 times the depth, and moves on. Zero for either setting keeps the last.
    fn next(&mut self, speed: u8, depth: u8, advance: bool) -> f32 {
        self.speed = if speed > 0 { speed } else { self.speed };
        self.depth = if depth > 0 { depth } else { self.depth };
        if !advance {
            return 0.0;
        }
        let turns = f32::from(self.phase) / 64.0;
        self.phase = (self.phase + self.speed) % 64;
        let wave = match self.shape & 3 {
            0 => audiograph_dsp::math::sin_turns(turns),
            1 => 2.0 * ((turns + 0.5).fract() - 0.5),
            _ => 1.0_f32.copysign(0.49 - turns),
        };
        255.0 * wave * f32::from(self.depth)
    }
}

pub(super) struct Channel<'a> {
    module: &'a Module,
    /// The sample that the next note will use.
    chosen: Option<&'a Sample>,
    playing: Option<&'a Sample>,
    position: f64,
    /// In semitones.
    finetune: f32,
    period: f32,
    volume: f32,
    /// From -1 at the left to 1.
    pan: f32,
    slide_target: f32,
    slide_speed: f32,
    glissando: bool,
    offset: usize,
    vibrato: Wobble,
    tremolo: Wobble,
    /// This tick's period and volume, with what does not last added in.
    heard: (f32, f32),
}

fn transpose(period: f32, semitones: f32) -> f32 {
    period * audiograph_dsp::math::semitones_to_ratio(-semitones)
}

impl<'a> Channel<'a> {
    pub fn new(module: &'a Module, index: usize) -> Self {
        Self {
            module,
            chosen: None,
            playing: None,
            position: 0.0,
            finetune: 0.0,
            period: 0.0,
            volume: 0.0,
            pan: if matches!(index % 4, 0 | 3) { -1.0 } else { 1.0 },
            slide_target: 0.0,
            slide_speed: 0.0,
            glissando: false,
            offset: 0,
            vibrato: Wobble::default(),
            tremolo: Wobble::default(),
            heard: (0.0, 0.0),
        }
    }

    /// `elapsed` counts from the start of the row, through any pattern delay.
    pub fn tick(&mut self, cell: Cell, elapsed: u32, speed: u32) {
        let (high, low, whole) = (cell.argument >> 4, cell.argument & 15, f32::from(cell.argument));
        let (tick, later) = (elapsed % speed, elapsed > 0);
        let delay = if (cell.effect, high) == (0xe, 0xd) { u32::from(low) } else { 0 };
        if elapsed == delay && delay < speed {
            self.read_note(cell);
        }
        if later && matches!(cell.effect, 0x5 | 0x6 | 0xa) {
            self.change_volume(if high > 0 { f32::from(high) } else { -f32::from(low) });
        }

        let (mut semitones, mut bend, mut swell) = (0.0, 0.0, 0.0);
        match (cell.effect, high) {
            (0x0, _) => semitones = f32::from([0, high, low][tick as usize % 3]),
            (0x1, _) if later => self.change_period(-whole),
            (0x2, _) if later => self.change_period(whole),
            (0x3, _) if !later && whole > 0.0 => self.slide_speed = whole,
            (0x3 | 0x5, _) if later => semitones = self.slide(),
            (0x4, _) => bend = self.vibrato.next(high, low, later) / 128.0,
            (0x6, _) => bend = self.vibrato.next(0, 0, later) / 128.0,
            // As deep as in libmodplug, which is half of what ProTracker does.
            (0x7, _) => swell = self.tremolo.next(high, low, later) / 128.0,
            (0x8, _) => self.pan = whole / 127.5 - 1.0,
            (0xc, _) => self.volume = whole.min(64.0),
            (0xe, 0x1) if tick == 0 => self.change_period(-f32::from(low)),
            (0xe, 0x2) if tick == 0 => self.change_period(f32::from(low)),
            (0xe, 0x3) => self.glissando = low > 0,
            (0xe, 0x4) => self.vibrato.shape = low,
            (0xe, 0x7) => self.tremolo.shape = low,
            (0xe, 0x8) => self.pan = f32::from(low) / 7.5 - 1.0,
            (0xe, 0x9) if low > 0 && tick % u32::from(low) == 0 => self.start(0),
            (0xe, 0xa) if tick == 0 => self.change_volume(f32::from(low)),
            (0xe, 0xb) if tick == 0 => self.change_volume(-f32::from(low)),
            (0xe, 0xc) if tick == u32::from(low) => self.volume = 0.0,
            _ => {}
        }
        self.heard = (transpose(self.period, semitones) + bend, (self.volume + swell).clamp(0.0, 64.0));
    }

    fn read_note(&mut self, cell: Cell) {
        if let Some(sample) = usize::from(cell.sample).checked_sub(1).and_then(|index| self.module.samples.get(index)) {
            self.chosen = Some(sample);
            self.volume = sample.volume.into();
            self.finetune = sample.finetune;
        }
        match (cell.effect, cell.argument) {
            (0xe, 0x50..=0x5f) => self.finetune = finetune(cell.argument),
            (0x9, 1..) => self.offset = usize::from(cell.argument) * 256,
            _ => {}
        }
        if cell.period == 0 {
            return;
        }
        let period = transpose(cell.period.into(), self.finetune);
        if matches!(cell.effect, 0x3 | 0x5) && self.period > 0.0 {
            self.slide_target = period;
            return;
        }
        self.period = period;
        self.start(if cell.effect == 0x9 { self.offset } else { 0 });
        for wobble in [&mut self.vibrato, &mut self.tremolo].into_iter().filter(|wobble| wobble.shape & 4 == 0) {
            wobble.phase = 0;
        }
    }

    fn start(&mut self, offset: usize) {
        self.playing = self.chosen.filter(|_| self.period > 0.0);
        let past_end = self.playing.filter(|sample| offset >= sample.data.len());
        self.position = past_end.and_then(|sample| sample.loop_start).unwrap_or(offset) as f64;
    }

    fn change_volume(&mut self, by: f32) {
        self.volume = (self.volume + by).clamp(0.0, 64.0);
    }

    fn change_period(&mut self, by: f32) {
        let (least, most) = if self.module.is_amiga { AMIGA_PERIODS.into_inner() } else { (14, 3424) };
        if self.period > 0.0 && by != 0.0 {
            self.period = (self.period + by).clamp(least.into(), most.into());
        }
    }

    /// Moves towards the last note given, and says how far it is from there to the semitone that glissando plays.
    fn slide(&mut self) -> f32 {
        if self.slide_target > 0.0 {
            self.period = self.slide_target.clamp(self.period - self.slide_speed, self.period + self.slide_speed);
            if self.period == self.slide_target {
                self.slide_target = 0.0;
            }
        }
        let note =
            audiograph_dsp::math::ratio_to_semitones(f32::from(*AMIGA_PERIODS.end()) / self.period) - self.finetune;
        if self.glissando && self.period > 0.0 { note.round() - note } else { 0.0 }
    }

    /// Adds this tick to interleaved stereo.
    pub fn mix(&mut self, out: &mut [f32], options: Tracker, level: f32) {
        let Some(Sample { data, loop_start, .. }) = self.playing else { return };
        let (period, volume) = self.heard;
        let step = CLOCK_HZ / f64::from(period.max(1.0)) / f64::from(options.sample_rate);
        let gains =
            [-1.0, 1.0].map(|side| (0.5 + 0.5 * side * self.pan * options.separation) * level * volume / 8192.0);
        let after_end = loop_start.map_or(0, |start| data[start]);
        for frame in out.as_chunks_mut::<2>().0 {
            if self.position >= data.len() as f64 {
                let Some(start) = loop_start.map(|start| start as f64) else { return };
                self.position = start + (self.position - start) % (data.len() as f64 - start);
            }
            let index = self.position as usize;
            let (here, next) = (f32::from(data[index]), f32::from(data.get(index + 1).copied().unwrap_or(after_end)));
            let sample = here + (next - here) * (self.position - index as f64) as f32;
            *frame = [frame[0] + sample * gains[0], frame[1] + sample * gains[1]];
            self.position += step;
        }
    }
}
