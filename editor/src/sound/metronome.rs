//! A click on each beat. It is one more stem of each segment, and so keeps time through any transition.

use audiograph_schema::{Node, Oscillator, Range, Region, Repeat, Segment, Silence, Wave};

use crate::arrangement::{Length, Library, Tempo, plain, ratio};

const BEAT: Oscillator = Oscillator { frequency_hz: 1318.51, wave: Wave::Sine };
/// Sounds together with the first beat of a bar.
const BAR: Oscillator = Oscillator { frequency_hz: 2637.02, wave: Wave::Sine };
const CLICK_MS: f64 = 30.0;
const CLICK_DB: f64 = 8.0;

pub fn is_click(node: &Node) -> bool {
    matches!(node, Node::Tone(BEAT | BAR))
}

/// `speed` is what the pitch around the node gives it. That changes the tempo, but not the time between two clicks.
pub fn add(node: &mut Node, speed: f64, library: &dyn Library) {
    let Node::Music(music) = node else {
        let speed = speed * if let Node::With(with) = node { ratio(with.pitch_st.at(0.5)) } else { 1.0 };
        return node.children_mut().into_iter().for_each(|child| add(child, speed, library));
    };
    let tempos: Vec<_> = music.segments().map(|segment| Tempo::of(music, segment).faster(speed)).collect();
    let bridges = music.transitions.iter_mut().filter_map(|rule| rule.bridge.as_mut());
    let segments = music.sections.values_mut().flat_map(|section| &mut section.segments).chain(bridges);
    for (segment, tempo) in segments.zip(tempos) {
        let exit = tempo.exit_bar(segment, Length::at(&segment.play, speed, library).ms);
        // With no `bars`, the exit is where the stems would end at their own pitch, and slowed clicks end later.
        if speed < 1.0 && exit > 0.0 {
            segment.bars = Some(exit);
        }
        let clicks = clicks(segment, &tempo, exit);
        match &mut segment.play {
            Node::Layer(stems) => stems.push(clicks),
            only => *only = Node::Layer(vec![only.clone(), clicks]),
        }
    }
}

/// From the entry cue to the bar of the exit cue. None of them makes the segment longer.
fn clicks(segment: &Segment, tempo: &Tempo, exit: f64) -> Node {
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
