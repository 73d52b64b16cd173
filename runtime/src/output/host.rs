//! Opens the system's devices, through cpal.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use cpal::{
    BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize,
    SupportedStreamConfigRange,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use super::{
    Device, Format,
    backend::{Backend, Health, MakeFeed, Preferred, Stream},
    discovery::{by_id, describe},
    feed::DeviceWriter,
    system::{Api, Native},
};

type Build = fn(&cpal::Device, StreamConfig, DeviceWriter, Arc<Health>) -> Result<cpal::Stream, cpal::Error>;

/// The sample types that can be played, best first.
const FORMATS: [(SampleFormat, Build); 10] = [
    (SampleFormat::F32, build::<f32>),
    (SampleFormat::I32, build::<i32>),
    (SampleFormat::I24, build::<cpal::I24>),
    (SampleFormat::F64, build::<f64>),
    (SampleFormat::U32, build::<u32>),
    (SampleFormat::U24, build::<cpal::U24>),
    (SampleFormat::I16, build::<i16>),
    (SampleFormat::U16, build::<u16>),
    (SampleFormat::I8, build::<i8>),
    (SampleFormat::U8, build::<u8>),
];

/// The system's own audio API.
#[derive(Default)]
pub(super) struct System {
    found: Option<cpal::Device>,
}

impl Backend for System {
    fn find(&mut self, id: Option<&str>) -> Result<Device, String> {
        let host = Native::host()?;
        let device = match id {
            Some(id) => by_id(&host, id),
            None => host.default_output_device(),
        };
        let device = device.ok_or("the system has no output device")?;
        let description = describe(&device).map_err(|error| error.to_string())?;
        self.found = Some(device);
        Ok(description)
    }

    fn open(&mut self, preferred: Preferred, health: Arc<Health>, feed: &MakeFeed<'_>) -> Result<Stream, String> {
        let mut device = self.found.take().ok_or("no device was found")?;
        let explain = |error: cpal::Error| format!("the device did not open: {error}");
        if Native::DEFAULT_IS_ALIAS {
            // A stream on the device itself plays on until the supervisor moves it.
            device = by_id(&Native::host()?, &device.id().map_err(explain)?.to_string()).unwrap_or(device);
        }
        let mut preferred = preferred;
        preferred.format.sample_rate = Native::sample_rate(&device, preferred).map_err(explain)?;
        preferred.format.channels = Native::channels(&device, preferred);
        let offers = device.supported_output_configs().map_err(explain)?;
        let (mut config, build) = nearest(offers, preferred).ok_or("the device takes no PCM format")?;
        config.buffer_size = Native::buffer_size(config, preferred);
        let format = Format { sample_rate: config.sample_rate, channels: config.channels.into() };
        let wiring = Native::wiring(&device, format.channels, preferred);
        let start = |config| {
            let stream = build(&device, config, feed(format, &wiring), health.clone())?;
            stream.play().map(|()| stream)
        };
        // A fixed size comes first because a sound server's default can be seconds long.
        let stream = start(config).or_else(|_| start(StreamConfig { buffer_size: BufferSize::Default, ..config }));
        Ok(Stream { format, handle: Box::new(stream.map_err(explain)?) })
    }
}

/// The offer that loses least: first no channels, then no bandwidth, then no bits.
fn nearest(
    offers: impl Iterator<Item = SupportedStreamConfigRange>,
    preferred: Preferred,
) -> Option<(StreamConfig, Build)> {
    let shortfall_then_excess = |got: u64, wanted: u64| (wanted.saturating_sub(got), got.saturating_sub(wanted));
    let ranked = offers.filter(|offer| offer.channels() > 0 && offer.max_sample_rate() > 0).filter_map(|offer| {
        let depth = FORMATS.iter().position(|(format, _)| *format == offer.sample_format())?;
        let sample_rate = preferred.format.sample_rate.max(offer.min_sample_rate()).min(offer.max_sample_rate());
        let frames = match *offer.buffer_size() {
            SupportedBufferSize::Range { min, max } => preferred.buffer_frames.max(min).min(max),
            SupportedBufferSize::Unknown => preferred.buffer_frames,
        };
        let channels = shortfall_then_excess(offer.channels().into(), preferred.format.channels as u64);
        let rate = shortfall_then_excess(sample_rate.into(), preferred.format.sample_rate.into());
        let config = StreamConfig { channels: offer.channels(), sample_rate, buffer_size: BufferSize::Fixed(frames) };
        Some(((channels, rate, depth), config))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|((.., depth), config)| (config, FORMATS[depth].1))
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut feed: DeviceWriter,
    health: Arc<Health>,
) -> Result<cpal::Stream, cpal::Error> {
    let mut is_first = true;
    let on_data = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
        if std::mem::take(&mut is_first) {
            Native::raise_priority();
        }
        let time = info.timestamp();
        feed.fill(out, time.playback.saturating_duration_since(time.callback), encode);
    };
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        ErrorKind::Xrun => health.ran_dry.store(true, Relaxed),
        ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable | ErrorKind::StreamInvalidated => {
            health.gone.store(true, Relaxed);
        }
        _ if Native::ERRORS_END_STREAMS => health.gone.store(true, Relaxed),
        _ => _ = health.errors.fetch_add(1, Relaxed),
    };
    device.build_output_stream(config, on_data, on_error, None)
}

/// Floats pass unchanged. Integers are rounded and clipped here, since cpal truncates them and lets 24 bits wrap.
fn encode<T: SizedSample + FromSample<f32>>(sample: f32) -> T {
    if T::FORMAT.is_float() {
        return T::from_sample(sample);
    }
    let steps = (1u32 << (T::FORMAT.bits_per_sample().min(24) - 1)) as f32;
    T::from_sample((sample * steps).round().clamp(-steps, steps - 1.0) / steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(channels: usize, offers: &[(u16, u32, SampleFormat)]) -> Option<(u16, u32, BufferSize)> {
        let sizes = SupportedBufferSize::Range { min: 1024, max: 4096 };
        let offers = offers.iter().map(|&(n, hz, format)| SupportedStreamConfigRange::new(n, hz, hz, sizes, format));
        let (config, _) =
            nearest(offers, Preferred { format: Format { sample_rate: 48_000, channels }, buffer_frames: 512 })?;
        Some((config.channels, config.sample_rate, config.buffer_size))
    }

    #[test]
    fn the_offer_that_loses_least_is_taken() {
        use SampleFormat::*;
        let smallest = BufferSize::Fixed(1024);
        let offers = [(1, 48_000, F32), (2, 44_100, F32), (2, 96_000, I16), (4, 44_100, I16), (2, 48_000, DsdU8)];
        assert_eq!(chosen(2, &offers), Some((2, 96_000, smallest)));
        assert_eq!(chosen(6, &offers), Some((4, 44_100, smallest)));
        assert_eq!(chosen(2, &[(2, 48_000, DsdU8)]), None);
    }

    #[test]
    fn integer_samples_are_rounded_and_clipped() {
        assert_eq!([1.5, -1.5, 0.9 / 32768.0, 0.25].map(encode::<i16>), [32767, -32768, 1, 8192]);
        assert_eq!([1.0, -1.0].map(|x| encode::<cpal::I24>(x).inner()), [(1 << 23) - 1, -(1 << 23)]);
        assert_eq!([0.0, 2.0].map(encode::<u8>), [128, 255]);
        assert_eq!(encode::<f32>(1.5), 1.5);
    }
}
