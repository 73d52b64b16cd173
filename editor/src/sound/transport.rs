//! Playing from the cursor, looping, pausing and sweeping.

use audiograph_runtime::tools::Remote;
use audiograph_schema::command::{Command, Instance, Target};
use audiograph_schema::telemetry::InstanceReport;
use audiograph_schema::{Content, Name, Node};

use super::listening::Listening;
use super::pass::{Cursor, Pass};
use super::{Sound, Swept};
use crate::arrangement::{Ending, Length};
use crate::document::Outcome;

/// A sound that is shorter is over before an edit could be heard in it.
const EDITABLE_MS: f64 = 1500.0;
const CUT_MS: f32 = 5.0;

impl Sound {
    /// Gives the mixer what the desk is set to.
    pub(super) fn listen(&self) {
        self.feed.set_listening(Listening {
            muted_buses: self.desk.mutes.clone(),
            tracks: self.desk.tracks.clone(),
            metronome: self.desk.metronome.clone(),
            passes: self.passes.clone(),
        });
    }

    /// Gets an event ready to play from the cursor, and returns the name to post.
    pub(super) fn prepare_pass(&mut self, event: &Name, content: &Content) -> Name {
        // Another event may post those that have played before, and has to hear them whole.
        self.passes.retain(|other, _| self.auditions.iter().any(|(_, played)| played == other));
        self.passes.values_mut().for_each(|pass| pass.start_ms = 0.0);
        let pass = if self.desk.cursor.event == *event { self.desk.cursor.pass() } else { Pass::default() };
        let pass = Pass { is_copy: self.is_attached(), ..pass };
        // Only an instance that is endless or has a timeline takes new nodes while it plays.
        let needs_timeline = |play: &Node| {
            let length = Length::of(play, content);
            !matches!(play, Node::Timeline(_)) && length.ending != Ending::Never && length.ms > EDITABLE_MS
        };
        let play = content.assets.events.get(event).and_then(|it| it.play.as_ref());
        let is_needed = play.is_some_and(|play| !pass.jumps().is_empty() || !pass.is_copy && needs_timeline(play));
        let name = if is_needed { pass.name(event) } else { event.clone() };
        _ = if is_needed { self.passes.insert(event.clone(), pass) } else { self.passes.remove(event) };
        self.listen();
        name
    }

    /// A new loop is heard at once.
    pub(super) fn set_cursor(&mut self, cursor: Cursor, content: &Content) -> Outcome {
        let old = std::mem::replace(&mut self.desk.cursor, cursor.clone());
        if old.looped() == cursor.looped() {
            return Ok(());
        }
        if cursor.looped().is_some() && self.is_playing(&cursor.event) {
            self.cut(&cursor.event);
            return self.audition(cursor.event, None, content);
        }
        self.passes.values_mut().for_each(|pass| pass.loop_ms = None);
        self.listen();
        Ok(())
    }

    /// The editor's own engine, if that is what plays. A game's link has no call to cut or to pause an audition.
    fn own_engine(&self) -> Option<Remote> {
        self.local.as_ref().filter(|_| !self.is_attached()).map(|local| local.engine.remote())
    }

    fn instances_of<'a>(&'a self, event: &'a Name) -> impl Iterator<Item = Instance> {
        let tags = self.auditions.iter().filter(move |(_, played)| played == event);
        tags.filter_map(|(tag, _)| self.link()?.instance(*tag))
    }

    fn command(&self, event: &Name, command: impl Fn(Target) -> Command) {
        let commands = Vec::from_iter(self.instances_of(event).map(|instance| command(Target::Instance(instance))));
        self.own_engine().inspect(|engine| engine.send(&commands));
    }

    /// Stops an event's auditions, with no release if that can be helped.
    pub(super) fn cut(&mut self, event: &Name) {
        self.command(event, |target| Command::Stop { target, fade_ms: Some(CUT_MS) });
        for (tag, _) in self.auditions.iter().filter(|(_, played)| played == event) {
            self.link().inspect(|link| link.stop(*tag));
        }
        self.paused.take_if(|paused| paused == event);
    }

    /// Pauses the cursor's event, which has reached `at_ms`. In a game it stops, and the cursor waits there.
    pub(super) fn pause(&mut self, at_ms: Option<f64>) {
        let event = self.desk.cursor.event.clone();
        if self.own_engine().is_some() {
            self.command(&event, |target| Command::Pause { target, paused: true });
            self.paused = Some(event);
        } else {
            self.cut(&event);
            self.desk.cursor.at_ms = at_ms.or(self.desk.cursor.at_ms);
        }
    }

    /// Returns whether the event was paused.
    pub(super) fn resume(&mut self, event: &Name) -> bool {
        let was_paused = self.is_paused(event);
        if was_paused {
            self.command(event, |target| Command::Pause { target, paused: false });
        }
        self.paused.take_if(|paused| paused == event);
        was_paused
    }

    pub fn is_paused(&self, event: &Name) -> bool {
        self.paused.as_ref() == Some(event) && self.live_auditions().any(|(_, played)| played == event)
    }

    pub fn is_playing(&self, event: &Name) -> bool {
        self.live_auditions().any(|(_, played)| played == event) && !self.is_paused(event)
    }

    /// The instance that a playhead follows: the last audition, or else the game's newest.
    pub fn followed(&self, event: &Name) -> Option<&InstanceReport> {
        let instances = || self.monitor.frame.instances.iter().filter(|report| report.event == *event);
        let own = self.live_auditions().filter(|(_, played)| *played == event).last();
        let own = own.and_then(|(instance, _)| instances().find(|report| report.instance == instance));
        own.or_else(|| instances().min_by(|a, b| a.age_s.total_cmp(&b.age_s)))
    }

    pub(super) fn advance_sweep(&mut self, content: &Content) {
        let clock_s = (self.paused.is_none() && self.is_auditioning()).then_some(self.monitor.trace.span.end);
        let Some(sweep) = &mut self.desk.sweep else { return };
        match (sweep.advance(clock_s), sweep.of.clone()) {
            (Some(value), Swept::Parameter(name)) => self.set_value(name, value, false, &content.assets),
            (Some(metres), Swept::Distance) => {
                self.desk.set_distance(metres);
                self.place();
            }
            (None, _) => {}
        }
    }
}
