//! Which block each of a scene's steps reaches.

use audiograph_dsp::BLOCK;

use super::format::{Call, Scene};

/// One step's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cue {
    /// The step's position in the scene.
    pub step: usize,
    pub frame: u64,
    pub block: u64,
}

/// The frame nearest to a time.
pub fn frame_at(seconds: f64, sample_rate: u32) -> u64 {
    (seconds * f64::from(sample_rate)).round() as u64
}

/// The steps in order. A post must reach the block that holds its frame, and brings its batch and every earlier step
/// with it. Any other step waits for the next block, so that it is never heard early.
pub(super) fn schedule(scene: &Scene, sample_rate: u32) -> Vec<Cue> {
    let (order, mut cues, mut latest) = (scene.order(), Vec::new(), u64::MAX);
    for batch in order.chunk_by(|&a, &b| scene.steps[a].0 == scene.steps[b].0).rev() {
        let frame = frame_at(scene.steps[batch[0]].0, sample_rate);
        let has_post = batch.iter().any(|&step| matches!(scene.steps[step].1, Call::Post(_)));
        latest = latest.min(if has_post { frame / BLOCK as u64 } else { frame.div_ceil(BLOCK as u64) });
        cues.extend(batch.iter().rev().map(|&step| Cue { step, frame, block: latest }));
    }
    cues.reverse();
    cues
}

#[cfg(test)]
mod tests {
    use audiograph_compiler::Document;

    use super::*;

    #[test]
    fn only_a_post_brings_steps_forward_to_its_block() {
        // At this rate a block is one second.
        let steps =
            r#"(2.5, Stop()), (0.5, Stop()), (1.2, Stop()), (1.5, Post(event: "e")), (1.5, Stop()), (1.7, Stop())"#;
        let scene: Scene = Document::new("s", &format!("(duration_s: 4, steps: [{steps}])")).load().unwrap();
        let turns: Vec<_> = schedule(&scene, BLOCK as u32).iter().map(|cue| (cue.step, cue.block)).collect();
        assert_eq!(turns, [(1, 1), (2, 1), (3, 1), (4, 1), (5, 2), (0, 3)]);
    }
}
