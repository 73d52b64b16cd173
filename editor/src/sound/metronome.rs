//! A click on each beat. It is one more stem of each segment, and so keeps time through any transition.

use audiograph_schema::{Music, Node, Oscillator, Range, Region, Repeat, Segment, Silence, Wave};

use crate::arrangement::{Length, Library, Tempo, plain};

const BEAT: Oscillator = Oscillator { frequency_hz: 1318.51, wave: Wave::Sine };
/// Sounds together with the first beat of a bar.
const BAR: Oscillator = Oscillator { frequency_hz: 2637.02, wave: Wave::Sine };
const CLICK_MS: f64 = 30.0;
const CLICK_DB: f64 = 8.0;

pub fn is_click(node: &Node) -> bool {
    matches!(node, Node::Tone(BEAT | BAR))
}

pub fn add(node: &mut Node, library: &dyn Library) {
    let Node::Music(music) = node else {
        return node.children_mut().into_iter().for_each(|child| add(child, library));
    };
    let all: Vec<_> = music.segments().map(|segment| clicks(music, segment, library)).collect();
    for (play, clicks) in node.children_mut().into_iter().zip(all) {
        match play {
            Node::Layer(stems) => stems.push(clicks),
            only => *only = Node::Layer(vec![only.clone(), clicks]),
        }
    }
}

/// From the entry cue to the exit cue. None of them makes the segment longer.
fn clicks(music: &Music, segment: &Segment, library: &dyn Library) -> Node {
    let tempo = Tempo::of(music, segment);
    let exit = tempo.exit_bar(segment, Length::of(&segment.play, library).ms);
    let ms = |bar: f64| (tempo.pickup_s(segment) + tempo.seconds(bar)) * 1000.0;
    let edges: Vec<_> = [0.0].into_iter().chain(tempo.changes().filter(|bar| *bar < exit)).chain([exit]).collect();
    let mut rows = Vec::new();
    for &[first, last] in edges.array_windows() {
        let bar_ms = ms(first + 1.0) - ms(first);
        for (tone, every_ms) in [(BEAT, bar_ms / tempo.beats_per_bar(first)), (BAR, bar_ms)] {
            let times = ((ms(last) - ms(first) - CLICK_MS) / every_ms).ceil() as u32;
            let repeat = Repeat { node: click(tone), every_ms: Range::fixed(every_ms), times: Some(times) };
            let wait = Node::Silence(Silence { ms: Range::fixed(ms(first)) });
            rows.extend((times > 0).then(|| Node::Sequence(vec![wait, Node::Repeat(Box::new(repeat))])));
        }
    }
    Node::Layer(rows)
}

fn click(tone: Oscillator) -> Node {
    plain::node_of(Region {
        volume_db: Range::fixed(CLICK_DB),
        length_ms: Some(CLICK_MS),
        fade_out_ms: Some(CLICK_MS as f32),
        ..plain::region(Node::Tone(tone))
    })
}
