use super::*;

const STORAGES: [Storage; 3] = [Storage::Memory, Storage::Stream, Storage::StreamWithoutHead];

#[test]
fn a_loop_plays_its_intro_then_repeats_to_the_frame_between_its_edges() {
    for (codec, storage) in [Codec::Pcm16, Codec::Float].into_iter().flat_map(|codec| STORAGES.map(|s| (codec, s))) {
        let mut player = Player::offline(blob(codec, 2, 70_000, storage));
        player.timeline = Timeline { looped: Some((15_001, 66_003)), start: 10, end: 130_000 };
        player.cursor.frame = -200;
        let expected = (-200..).map(|frame: i64| match frame {
            10..66_003 => sample(frame as u64, 1),
            66_003..130_000 => sample(15_001 + (frame as u64 - 66_003) % 51_002, 1),
            _ => 0,
        });
        let first_wrong = player.run(1030).into_iter().zip(expected).position(|(out, sample)| out != f32::from(sample));
        assert_eq!(first_wrong, None, "{codec:?}, {storage:?}");
    }
}

#[test]
fn streaming_changes_no_bit_at_any_pitch_loop_or_seek() {
    let mut seed = 1_u64;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 24) % below
    };
    for (codec, channels) in [(Codec::Pcm16, 1), (Codec::Adpcm, 2), (Codec::Float, 6)] {
        let mut players = STORAGES.map(|storage| Player::offline(blob(codec, channels, 50_001, storage)));
        for _ in 0..40 {
            let (start, longest) = (random(50_000), [3, 3000, 50_000][random(3) as usize]);
            let looped = (random(4) > 0).then_some((start, 50_001.min(start + 1 + random(longest))));
            let quality = [Quality::Low, Quality::Medium, Quality::High][random(3) as usize];
            let fastest = [2, 16][random(2) as usize] * UNIT_STEP;
            let cursor =
                Cursor { frame: random(60_000) as i64 - 500, fraction: 7, step: random(fastest), quality, gain: 1.0 };
            let [memory, stream, headless] = players.each_mut().map(|player| {
                player.timeline.looped = looped;
                player.cursor = cursor;
                player.run(12)
            });
            assert!(memory == stream && memory == headless, "{codec:?}, {looped:?}, {cursor:?}");
        }
    }
}

#[test]
fn adpcm_in_memory_stays_compressed_and_plays_what_its_decoder_gives() {
    let encoded = adpcm::encode(&(0..5000).map(|frame| sample(frame, 1)).collect::<Vec<_>>());
    let mut expected = vec![0; 5056];
    adpcm::decode(&encoded, &mut expected);
    let mut player = Player::offline(blob(Codec::Adpcm, 2, 5000, Storage::Memory));
    assert_eq!(Media::Sound(player.sound.clone()).bytes(), 2 * encoded.len() as u64);
    assert!(player.run(39).iter().zip(expected).all(|(out, sample)| *out == f32::from(sample)));
}

#[test]
fn a_sound_turns_back_into_the_blob_that_it_came_from() {
    for codec in [Codec::Pcm16, Codec::Float, Codec::Adpcm] {
        for (frames, storage) in [(0, Storage::Memory), (5001, Storage::Memory), (20_000, Storage::Stream)] {
            let bytes = blob(codec, 3, frames, storage);
            assert!(Media::from_blob(bytes.clone()).unwrap().blob().unwrap() == bytes, "{codec:?}, {frames}");
        }
    }
}

#[test]
fn a_stream_beyond_the_pool_is_refused_until_one_is_released() {
    let Player { mut sources, sound, .. } = Player::offline(blob(Codec::Pcm16, 1, 50_000, Storage::Stream));
    let mut tapes = <[Tape; 3]>::default();
    let reads = tapes.each_mut().map(|tape| sources.prefetch(tape, &sound, ENDLESS, 0));
    assert_eq!((reads, sources.counters()), ([Read::Ready, Read::Ready, Read::NoStream], (2, 0)));
    sources.release(&mut tapes[0]);
    assert_eq!(sources.prefetch(&mut tapes[2], &sound, ENDLESS, 0), Read::Ready);
}
