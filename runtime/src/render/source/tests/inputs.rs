use super::*;

struct Listener(Sources, u64);

impl Listener {
    fn new() -> (Self, SourcesControl) {
        let (sources, control) =
            Sources::new(&Project { streams: 0, ..Project::default() }, Kernels::detect(), true, &Default::default());
        (Self(sources, 0), control)
    }

    /// The second channel of the next block.
    fn next(&mut self, feed: u16) -> (Read, Block) {
        let mut out = [SILENCE; 2];
        self.1 += 1;
        self.0.begin_block(self.1);
        (self.0.read_input(feed, 1.0, &mut out), out[1])
    }
}

#[test]
fn pushed_frames_play_unchanged_to_the_last_and_then_the_input_ends() {
    let (mut listener, control) = Listener::new();
    let mut input = control.add_input(48_000, 2).unwrap();
    let id = input.id().0;
    assert_eq!(listener.next(id), (Read::Waiting, SILENCE));
    assert_eq!(input.push(&(0..2000).map(|n| n as f32 / 2048.0).collect::<Vec<_>>()), 1000);
    drop(input);
    let played: Vec<_> = (0..8).flat_map(|_| listener.next(id).1).collect();
    assert_eq!(played, (0..1024).map(|n| if n < 1000 { (2 * n + 1) as f32 / 2048.0 } else { 0.0 }).collect::<Vec<_>>());
    assert_eq!((listener.next(id).0, listener.0.counters().1), (Read::Ended, 0));
}

#[test]
fn an_input_that_runs_dry_fades_counts_once_and_resumes_after_its_delay() {
    let (mut listener, control) = Listener::new();
    let mut input = control.add_input(16_000, 2).unwrap();
    input.push(&[1.0; 2 * 800]);
    let mut played: Vec<_> = (0..30).flat_map(|_| listener.next(input.id().0).1).collect();
    assert_eq!((played.last(), listener.0.counters().1), (Some(&0.0), 1));
    input.push(&[1.0; 2 * 100]);
    assert_eq!(listener.next(input.id().0), (Read::Starved, SILENCE));
    input.push(&[1.0; 2 * 800]);
    played.extend((0..4).flat_map(|_| listener.next(input.id().0).1));
    assert!((played.last().unwrap() - 1.0).abs() < 1e-3);
    assert!(played[200..].windows(2).all(|pair| (pair[1] - pair[0]).abs() < 1.1 / 256.0));
}

#[test]
fn an_input_is_played_at_its_own_rate() {
    let (mut listener, control) = Listener::new();
    let mut input = control.add_input(22_050, 2).unwrap();
    let tone = |frame: usize, rate: f64| libm::sin(std::f64::consts::TAU * 1000.0 * frame as f64 / rate) as f32;
    input.push(&(0..8000).map(|n| tone(n / 2, 22_050.0)).collect::<Vec<_>>());
    let played: Vec<_> = (0..50).flat_map(|_| listener.next(input.id().0).1).collect();
    assert!((200..played.len()).all(|frame| (played[frame] - tone(frame, 48_000.0)).abs() < 1e-3));
}

#[test]
fn a_full_input_takes_only_what_fits_and_slots_are_reused() {
    let (mut listener, control) = Listener::new();
    let mut inputs: Vec<_> = std::iter::from_fn(|| control.add_input(8000, 1)).collect();
    assert_eq!(inputs.len(), MAX_INPUTS);
    assert_eq!((inputs[0].push(&[f32::NAN; 20_000]), inputs[0].queued_frames()), (16_000, 16_000));
    inputs.pop();
    for _ in 0..2 {
        listener.next(0);
    }
    assert!(control.add_input(8000, 1).is_some());
}
