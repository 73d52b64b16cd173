//! Ogg streams whose pages the tests lay out, and Opus against libopus.

use audiograph_media::{Recipe, Signal, Source};
use ogg::PacketWriteEndInfo::{EndPage, EndStream};

use crate::support::*;

/// One page for each packet and position.
fn pages(packets: &[(Vec<u8>, i64)]) -> Vec<Vec<u8>> {
    let mut writer = ogg::PacketWriter::new(Vec::new());
    let page = |(index, (packet, position)): (usize, &(Vec<u8>, i64))| {
        let end = if index + 1 == packets.len() { EndStream } else { EndPage };
        writer.write_packet(packet.clone(), 1, end, *position as u64).unwrap();
        std::mem::take(writer.inner_mut())
    };
    packets.iter().enumerate().map(page).collect()
}

/// A file's packets, and how many of them are headers. Each has its position, and those of Opus are of 20 ms.
fn packets(name: &str) -> (Vec<(Vec<u8>, i64)>, usize) {
    let mut reader = ogg::PacketReader::new(std::io::Cursor::new(fixture_bytes(name)));
    let all: Vec<_> = std::iter::from_fn(|| reader.read_packet().unwrap()).collect();
    let headers = all.iter().filter(|packet| packet.absgp_page() == 0).count();
    let positions: Vec<i64> = match name {
        "stereo.ogg" => vorbis_positions(&all),
        "stereo.opus" => (0..all.len() as i64).map(|index| (index - 1).max(0) * 960).collect(),
        _ => all.iter().map(|packet| packet.absgp_page() as i64).collect(),
    };
    let end = all[all.len() - 1].absgp_page() as i64;
    (all.into_iter().zip(positions).map(|(packet, position)| (packet.data, position.min(end))).collect(), headers)
}

/// From the centre of one window to that of the next.
fn vorbis_positions(packets: &[ogg::Packet]) -> Vec<i64> {
    let ident = lewton::header::read_header_ident(&packets[0].data).unwrap();
    // The second bit is the mode, of which libvorbis has a short and a long.
    let window =
        |packet: &ogg::Packet| 1 << if packet.data[0] & 2 == 0 { ident.blocksize_0 } else { ident.blocksize_1 };
    let mut positions = vec![0; 4];
    for pair in packets[3..].windows(2) {
        positions.push(positions[positions.len() - 1] + (window(&pair[0]) + window(&pair[1])) / 4);
    }
    positions
}

/// What lewton gives for a stream, by channel.
fn as_in_the_runtime(packets: &[(Vec<u8>, i64)]) -> Vec<Vec<f32>> {
    let ident = lewton::header::read_header_ident(&packets[0].0).unwrap();
    let blocks = (ident.blocksize_0, ident.blocksize_1);
    let setup = lewton::header::read_header_setup(&packets[2].0, ident.audio_channels, blocks).unwrap();
    let (mut overlap, mut all) =
        (lewton::audio::PreviousWindowRight::new(), vec![Vec::new(); ident.audio_channels.into()]);
    for (packet, _) in &packets[3..] {
        let decoded: Vec<Vec<f32>> =
            lewton::audio::read_audio_packet_generic(&ident, &setup, packet, &mut overlap).unwrap();
        all.iter_mut().zip(decoded).for_each(|(all, decoded)| all.extend(decoded));
    }
    all
}

/// Noise in bursts, so that short windows follow long ones. Each channel has its own, with no positions.
fn bursts(channels: u8) -> Vec<(Vec<u8>, i64)> {
    let mut state = 1_u32;
    let mut sample = |frame: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as i32 as f32 / 2e9 * if frame % 6000 > 5500 { 0.5 } else { 0.01 }
    };
    let planes: Vec<Vec<f32>> = (0..channels).map(|_| (0..14_000).map(&mut sample).collect()).collect();
    let (rate, channels) = (48_000.try_into().unwrap(), channels.try_into().unwrap());
    let mut encoder = vorbis_rs::VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1).build().unwrap();
    encoder.encode_audio_block(planes).unwrap();
    let mut reader = ogg::PacketReader::new(std::io::Cursor::new(encoder.finish().unwrap()));
    std::iter::from_fn(|| reader.read_packet().unwrap()).map(|packet| (packet.data, -1)).collect()
}

#[test]
fn vorbis_is_imported_as_the_runtime_decodes_it_from_whichever_packet_it_begins_with() {
    for channels in 1..=9 {
        let mut packets = bursts(channels);
        for cut in 0..if channels == 2 { packets.len() - 8 } else { 1 } {
            let (wanted, file) = (as_in_the_runtime(&packets), file(&pages(&packets).concat()));
            let found = Source::open(file.path()).unwrap().to_vec().unwrap();
            let frames = found.chunks(channels.into()).enumerate();
            let errors = frames.flat_map(|(at, frame)| frame.iter().zip(&wanted).map(move |(it, all)| it - all[at]));
            assert!(peak(&errors.collect::<Vec<_>>()) <= 1e-5, "{channels} channels, less {cut} packets");
            assert_eq!(found.len(), wanted[0].len() * usize::from(channels));
            packets.remove(3);
        }
    }
}

/// The checksums are Linux's, so on any other system this compares the two.
#[test]
fn vorbis_is_imported_to_the_same_bits_on_every_system() {
    let checksum = |name| {
        let bits = import(&fixture_bytes(name)).channels.concat().into_iter().map(f32::to_bits);
        bits.fold(0_u32, |sum, bits| (sum ^ bits).wrapping_mul(0x9e37_79b9).rotate_left(13))
    };
    assert_eq!(["stereo.ogg", "surround.ogg"].map(checksum), [816_214_155, 2_551_362_367]);
}

const FILES: [&str; 3] = ["stereo.ogg", "stereo.opus", "flac.oga"];

#[test]
fn positions_that_jump_change_no_sample() {
    for name in FILES {
        let wanted = import(&fixture_bytes(name)).channels;
        for jump in [0, 30, 700, 48_000, 1 << 40, -30, -700] {
            let (mut packets, headers) = packets(name);
            packets[headers + 3..].iter_mut().for_each(|(_, position)| *position += jump);
            assert!(import(&pages(&packets).concat()).channels == wanted, "{name}, by {jump}");
        }
    }
}

#[test]
fn only_the_last_page_needs_a_position() {
    for name in FILES {
        let (mut packets, _) = packets(name);
        packets.iter_mut().rev().skip(1).for_each(|(_, position)| *position = 0);
        assert!(import(&pages(&packets).concat()).channels == import(&fixture_bytes(name)).channels, "{name}");
    }
}

#[test]
fn a_missing_page_is_damage() {
    for name in FILES {
        let mut pages = pages(&packets(name).0);
        pages.remove(pages.len() - 3);
        let error = refusal(&pages.concat(), &Recipe::default());
        assert!(error.message.contains("pages are missing"), "{name}: {error}");
    }
}

/// `tests/files/modes.c` made the packets: 2.5 ms frames, changes between SILK and CELT, and a pause.
#[test]
fn opus_decodes_as_libopus_does_in_every_mode() {
    let wanted = fixture_bytes("modes.s16le");
    let wanted: Vec<_> =
        wanted.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32_768.0).collect();
    let mut packets = vec![([b"OpusHead\x01\x01".as_slice(), &[0; 9]].concat(), 0), (b"OpusTags".to_vec(), 0)];
    let stored = fixture_bytes("modes.packets");
    let mut rest = &stored[..];
    while let Some(&size) = rest.split_off_first() {
        packets.push((rest.split_off(..size.into()).unwrap().to_vec(), -1));
    }
    let found = import(&pages(&packets).concat()).channels.remove(0);
    assert_eq!(found.len(), wanted.len());
    let worst = peak(&found.iter().zip(&wanted).map(|(found, wanted)| found - wanted).collect::<Vec<_>>());
    assert!(worst * 32_768.0 < 1.0, "{} steps of 16 bits apart", worst * 32_768.0);
}
