//! Every back end that this processor runs must give the scalar one's bits.

use audiograph_dsp::convolution::Layout;
use audiograph_dsp::{BLOCK, Block, Kernels, Limiter, MAX_REACH, Quality, SILENCE, Simd, UNIT_STEP, VoiceFilter, math};

use crate::convolution::convolve;
use crate::signals::{RATE, in_blocks, noise, scaled, to_i16};

pub fn assert_same_bits(run: impl Fn(Kernels) -> Vec<f32>) {
    let bits = |kernels| run(kernels).into_iter().map(f32::to_bits).collect::<Vec<_>>();
    let wanted = bits(Kernels::new(Simd::Scalar).unwrap());
    assert!(wanted.iter().any(|&bits| bits << 1 != 0));
    // `tests/bench/neon` compares these lines between architectures.
    let hash = wanted.iter().fold(0_u64, |hash, &bits| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01b3));
    println!("\nhash {hash:016x} {}", std::thread::current().name().unwrap_or_default());
    for kernels in Simd::ALL[1..].iter().copied().filter_map(Kernels::new) {
        assert!(bits(kernels) == wanted, "{kernels:?} differs");
    }
}

fn block(seed: u64) -> Block {
    noise(seed, BLOCK).try_into().unwrap()
}

#[test]
fn resampling_agrees() {
    let floats = noise(1, 2400);
    let shorts = to_i16(&floats.iter().map(|x| (x * 3.0).clamp(-1.0, 1.0)).collect::<Vec<_>>());
    assert_same_bits(|kernels| {
        let (mut all, mut out) = (Vec::new(), SILENCE);
        for (index, octaves) in noise(2, 200).into_iter().enumerate() {
            let step = (f64::from(math::exp2(octaves * 4.0)) * UNIT_STEP as f64) as u64;
            let position = MAX_REACH as u64 * UNIT_STEP + index as u64 * 987_654_321;
            for quality in [Quality::Low, Quality::Medium, Quality::High] {
                kernels.resample_i16(quality, &shorts, position, step, 0.3, &mut out);
                all.extend(out);
                kernels.resample_f32(quality, &floats, position, step, 0.3, &mut out);
                all.extend(out);
            }
            kernels.resample_i16(Quality::Sharp(index as u8 % 6), &shorts, position, step, 0.3, &mut out);
            all.extend(out);
        }
        all
    });
}

#[test]
fn mixing_agrees() {
    assert_same_bits(|kernels| {
        let mut targets = [block(1), block(2), block(3)];
        kernels.mix_many(&block(4), &[0.3, 0.0, 0.7], &[0.3, 0.0, 0.1], &mut targets);
        for (from, to) in [([0.3, 0.9], [0.5, 0.2]), ([0.0, 0.4], [0.0, 0.6])] {
            let (mut pair, mut many) = ([block(10), block(11)], [block(10), block(11)]);
            kernels.mix_pair(&block(4), &[from, to], &mut pair);
            kernels.mix_many(&block(4), &from, &to, &mut many);
            assert_eq!(pair, many);
        }
        kernels.mix_shaped(&block(5), &block(6), &mut targets[0]);
        kernels.scale(&mut targets[1], 0.9, 0.2);
        kernels.scale_shaped(&mut targets[2], &block(7));
        kernels.fir(&noise(8, 200), &noise(9, 37), &mut targets[0]);
        let (peak, energy) = kernels.measure(&targets[0]);
        [targets.as_flattened(), &[peak, energy]].concat()
    });
}

#[test]
fn moving_tilts_agree() {
    assert_same_bits(|kernels| {
        let tilted = |db: f32| {
            let mut filter = VoiceFilter::default();
            filter.set_tilt(db, RATE as f32);
            filter
        };
        let [before, mut filters] = [0.0, 0.5].map(|more| Vec::from_iter((0..21).map(|it| tilted(it as f32 + more))));
        let input: Vec<_> = (0..21).map(|seed| noise(seed, 512)).collect();
        in_blocks(&input, 512, |blocks| kernels.tilt_voices(&mut filters, &before, blocks)).concat()
    });
}

#[test]
fn voice_filters_agree_and_do_not_depend_on_their_neighbours() {
    let filtered = |kernels: Kernels, count: usize| {
        let mut filters = vec![VoiceFilter::default(); count];
        for (index, filter) in filters.iter_mut().enumerate() {
            let tune = if index < 17 { VoiceFilter::set_low_pass } else { VoiceFilter::set_high_pass };
            tune(filter, 100.0 + 1500.0 * index as f32, RATE as f32);
        }
        let input: Vec<_> = (0..count as u64).map(|seed| noise(seed, 512)).collect();
        in_blocks(&input, 512, |blocks| kernels.filter_voices(&mut filters, blocks)).concat()
    };
    assert_same_bits(|kernels| filtered(kernels, 29));
    assert_eq!(filtered(Kernels::detect(), 3), filtered(Kernels::detect(), 29)[..3 * 512]);
}

#[test]
fn convolution_agrees() {
    assert_same_bits(|kernels| {
        convolve(kernels, &[noise(1, 30_000)], Layout::Mono, &[noise(2, 9000)], 40_000).concat()
    });
}

#[test]
fn limiting_agrees() {
    assert_same_bits(|kernels| {
        let mut limiter = Limiter::new(kernels, RATE, 1);
        limiter.set_true_peak(true);
        in_blocks(&[scaled(&noise(1, 2000), 3.0)], 2000, |blocks| limiter.process(blocks)).concat()
    });
}
