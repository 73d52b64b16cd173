//! The signal processor behind each kind of effect.

use audiograph_dsp::effects::{self as dsp, Cascade, Glide, Key};
use audiograph_dsp::loudness::Leveler;
use audiograph_dsp::math::db_to_gain;
use audiograph_dsp::{Block, Kernels, Limiter};
use audiograph_schema::Effect;
use audiograph_schema::telemetry::EffectFault;

use super::custom::Hosted;
use super::room::{self, MeasuredRoom};
use super::{Context, MixState, translate};

#[derive(Clone)]
pub(super) struct Unit {
    kernels: Kernels,
    sample_rate: f32,
    channels: usize,
    processor: Processor,
}

#[derive(Clone)]
enum Processor {
    Filter(Cascade),
    Compressor(dsp::Compressor),
    Gate(dsp::Gate),
    Limiter(Box<Limiter>, Glide),
    Leveler(Leveler),
    Delay(dsp::Delay),
    Chorus(dsp::Chorus),
    Tremolo(dsp::Tremolo),
    Distortion(Box<dsp::Distortion>),
    Crusher(dsp::Crusher),
    PitchShifter(Box<dsp::PitchShifter>),
    Reverb(Box<dsp::Reverb>),
    Convolution(MeasuredRoom),
    Custom(Hosted),
    /// A custom effect that nobody has registered.
    Missing,
}

impl Unit {
    pub fn new(effect: &Effect, context: &Context<'_>) -> Result<Self, String> {
        let Context { kernels, sample_rate, channels, .. } = *context;
        let processor = match effect {
            Effect::LowPass(_)
            | Effect::HighPass(_)
            | Effect::BandPass(_)
            | Effect::Notch(_)
            | Effect::Peak(_)
            | Effect::LowShelf(_)
            | Effect::HighShelf(_)
            | Effect::Eq(_) => {
                Processor::Filter(Cascade::new(kernels, translate::sections(effect, sample_rate as f32)))
            }
            Effect::Compressor(_) => Processor::Compressor(Default::default()),
            Effect::Gate(_) => Processor::Gate(Default::default()),
            Effect::Limiter(_) => {
                Processor::Limiter(Limiter::new(kernels, sample_rate, channels).into(), Glide::default())
            }
            Effect::Loudness(_) => Processor::Leveler(Leveler::new(kernels, sample_rate)),
            Effect::Delay(delay) => Processor::Delay(dsp::Delay::new(sample_rate, channels, delay.longest_ms())),
            Effect::Chorus(_) | Effect::Flanger(_) => Processor::Chorus(dsp::Chorus::new(sample_rate, channels)),
            Effect::Tremolo(_) => Processor::Tremolo(Default::default()),
            Effect::Distortion(_) => Processor::Distortion(dsp::Distortion::new(kernels, channels).into()),
            Effect::BitCrusher(_) => Processor::Crusher(Default::default()),
            Effect::PitchShift(_) => {
                Processor::PitchShifter(dsp::PitchShifter::new(kernels, sample_rate, channels).into())
            }
            Effect::Preset(preset) => return Err(format!("there is no preset {:?}", preset.of)),
            Effect::Reverb(_) => Processor::Reverb(dsp::Reverb::new(kernels, sample_rate, channels).into()),
            Effect::Convolution(convolution) => Processor::Convolution(MeasuredRoom::new(convolution, context)?),
            Effect::Custom(custom) => Hosted::new(custom, context).map_or(Processor::Missing, Processor::Custom),
        };
        Ok(Self { kernels, sample_rate: sample_rate as f32, channels, processor })
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.processor, Processor::Missing)
    }

    /// Whether `old`, made for an effect of the same structure, can do all that this one can.
    pub fn can_be_replaced_by(&self, old: &Self) -> bool {
        old.channels >= self.channels
            && match (&self.processor, &old.processor) {
                (Processor::Delay(new), Processor::Delay(old)) => old.is_as_long_as(new),
                (Processor::Convolution(new), Processor::Convolution(old)) => new.hash == old.hash,
                _ => true,
            }
    }

    pub fn latency(&self) -> usize {
        match &self.processor {
            Processor::Limiter(limiter, _) => limiter.latency(),
            Processor::Distortion(_) => dsp::Distortion::LATENCY,
            _ => 0,
        }
    }

    /// Notes that the effect's numbers have changed. Most processors read them with each block anyway.
    pub fn retune(&mut self, effect: &Effect) {
        if let Processor::Filter(cascade) = &mut self.processor {
            cascade.tune(translate::sections(effect, self.sample_rate));
        }
    }

    pub fn process(
        &mut self,
        effect: &Effect,
        io: &mut [Block],
        key: Option<Key>,
        mix: &MixState<'_>,
    ) -> Result<(), EffectFault> {
        let (kernels, rate, bpm) = (self.kernels, self.sample_rate, mix.bpm);
        let ears = room::Ears::of(mix.speakers, io.len());
        match (&mut self.processor, effect) {
            (Processor::Filter(cascade), _) => cascade.process(io),
            (Processor::Compressor(compressor), Effect::Compressor(settings)) => {
                compressor.process(kernels, io, key, &translate::compressor(settings), rate);
            }
            (Processor::Gate(gate), Effect::Gate(settings)) => {
                gate.process(kernels, io, key, &translate::gate(settings), rate);
            }
            (Processor::Limiter(limiter, gain), Effect::Limiter(settings)) => {
                let gain = gain.to(db_to_gain(settings.gain_db));
                io.iter_mut().for_each(|block| kernels.scale(block, gain.from, gain.to));
                limiter.set_ceiling_db(settings.ceiling_db);
                limiter.set_release_ms(settings.release_ms);
                limiter.set_true_peak(settings.true_peak);
                limiter.process(io);
            }
            (Processor::Leveler(leveler), Effect::Loudness(target)) => {
                leveler.process(io, ears.mask, &translate::leveler(target));
            }
            (Processor::Delay(delay), Effect::Delay(settings)) => {
                delay.process(io, &translate::delay(settings, bpm, ears.pairs()));
            }
            (Processor::Chorus(chorus), Effect::Chorus(settings)) => chorus.process(io, &translate::chorus(settings)),
            (Processor::Chorus(chorus), Effect::Flanger(settings)) => chorus.process(io, &translate::flanger(settings)),
            (Processor::Tremolo(tremolo), Effect::Tremolo(settings)) => {
                tremolo.process(io, &translate::tremolo(settings, bpm), rate);
            }
            (Processor::Distortion(distortion), Effect::Distortion(settings)) => {
                distortion.process(io, &translate::distortion(settings));
            }
            (Processor::Crusher(crusher), Effect::BitCrusher(settings)) => {
                crusher.process(io, &dsp::CrusherSettings { bits: settings.bits, rate_hz: settings.rate_hz }, rate);
            }
            (Processor::PitchShifter(shifter), Effect::PitchShift(settings)) => {
                shifter
                    .process(io, &dsp::PitchSettings { semitones: settings.pitch_st, window_ms: settings.window_ms });
            }
            (Processor::Reverb(reverb), Effect::Reverb(settings)) => {
                reverb.process(io, ears.full_range(), ears.around(), &translate::reverb(settings));
            }
            (Processor::Convolution(room), _) => room.process(kernels, io, ears),
            (Processor::Custom(hosted), Effect::Custom(custom)) => hosted.process(kernels, io, custom)?,
            _ => {}
        }
        Ok(())
    }

    pub fn is_ringing(&self) -> bool {
        match &self.processor {
            Processor::Filter(cascade) => cascade.is_ringing(),
            Processor::Compressor(compressor) => compressor.is_ringing(),
            Processor::Gate(gate) => gate.is_ringing(),
            Processor::Limiter(limiter, _) => limiter.is_ringing(),
            Processor::Delay(delay) => delay.is_ringing(),
            Processor::Chorus(chorus) => chorus.is_ringing(),
            Processor::Distortion(distortion) => distortion.is_ringing(),
            Processor::Crusher(crusher) => crusher.is_ringing(),
            Processor::PitchShifter(shifter) => shifter.is_ringing(),
            Processor::Reverb(reverb) => reverb.is_ringing(),
            Processor::Convolution(room) => room.convolver.is_ringing(),
            Processor::Custom(hosted) => hosted.effect.is_ringing(),
            Processor::Leveler(_) | Processor::Tremolo(_) | Processor::Missing => false,
        }
    }

    pub fn reduction_db(&self) -> f32 {
        match &self.processor {
            Processor::Compressor(compressor) => compressor.reduction_db(),
            Processor::Gate(gate) => gate.reduction_db(),
            Processor::Limiter(limiter, _) => limiter.reduction_db(),
            Processor::Leveler(leveler) => leveler.gain_db(),
            _ => 0.0,
        }
    }

    /// Notes that it will not run for a while.
    pub fn rest(&mut self) {
        if let Processor::Leveler(leveler) = &mut self.processor { leveler.rest() } else { self.reset() }
    }

    pub fn reset(&mut self) {
        match &mut self.processor {
            Processor::Filter(cascade) => cascade.reset(),
            Processor::Compressor(compressor) => *compressor = Default::default(),
            Processor::Gate(gate) => *gate = Default::default(),
            Processor::Limiter(limiter, gain) => {
                limiter.reset();
                *gain = Glide::default();
            }
            Processor::Leveler(leveler) => leveler.reset(),
            Processor::Delay(delay) => delay.reset(),
            Processor::Chorus(chorus) => chorus.reset(),
            Processor::Tremolo(tremolo) => *tremolo = Default::default(),
            Processor::Distortion(distortion) => distortion.reset(),
            Processor::Crusher(crusher) => *crusher = Default::default(),
            Processor::PitchShifter(shifter) => shifter.reset(),
            Processor::Reverb(reverb) => reverb.reset(),
            Processor::Convolution(room) => room.convolver.reset(),
            Processor::Custom(hosted) => hosted.effect.reset(),
            Processor::Missing => {}
        }
    }

    /// What its longer buffers take.
    pub fn bytes(&self) -> usize {
        match &self.processor {
            Processor::Limiter(limiter, _) => limiter.bytes(),
            Processor::Delay(delay) => delay.bytes(),
            Processor::Chorus(chorus) => chorus.bytes(),
            Processor::Distortion(distortion) => size_of::<dsp::Distortion>() + distortion.bytes(),
            Processor::PitchShifter(shifter) => shifter.bytes(),
            Processor::Reverb(reverb) => size_of::<dsp::Reverb>() + reverb.bytes(),
            Processor::Convolution(room) => room.convolver.bytes(),
            _ => 0,
        }
    }
}
