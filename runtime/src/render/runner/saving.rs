//! An instance's tasks, with their groups and voices, to and from a saved state.
//!
//! They are written parent first, and each names only its slot. So a detail holds no id that could be wrong, and is
//! built up again along the event's own tree.

use serde::{Deserialize, Serialize};

use super::{Runner, context::NodeContext};
use crate::{
    boundary::Reason,
    linked::{Drive, Op, Tree},
    render::{
        capture::{Details, read},
        fade::Fades,
        nodes::{Context, Pace, Pass, Picks, Piece, SavedTurn, Score, Slot, State},
        pool::{GroupId, TaskId},
        random::Random,
        tasks::{News, Task},
        time::{Cursor, is_time},
        voices::{Material, Playhead, SavedVoice, Start},
    },
};

#[derive(Serialize, Deserialize)]
struct SavedRoot {
    random: Random,
    picks: Picks,
    last_end: f64,
    has_acted: bool,
    fades: Fades,
    cursor: Option<Cursor>,
    children: u32,
}

#[derive(Serialize, Deserialize)]
struct SavedTask {
    slot: Slot,
    tag: u32,
    plays_out: bool,
    /// `None` for a remnant.
    running: Option<Running>,
    group: Option<SavedGroup>,
    voice: Option<SavedVoice>,
    children: u32,
}

#[derive(Serialize, Deserialize)]
struct Running {
    state: State,
    news: News,
    pass: Pass,
    started: f64,
    /// With its pace, and the speed of that.
    timer: Option<(f64, Pace, f64)>,
    watches: bool,
    score: Option<Score>,
    turn: Option<SavedTurn>,
}

#[derive(Serialize, Deserialize)]
struct SavedGroup {
    gain: f32,
    ratio: f32,
    /// `None` if they change nothing.
    fades: Option<Fades>,
    cursor: Option<Cursor>,
    is_instances_timeline: bool,
    stem: Option<(f32, f32)>,
    /// From its parent's place.
    offset: Option<[f32; 3]>,
}

/// The node in a slot of `parent`, or of the instance's root.
fn child_of(tree: &Tree, parent: Option<u32>, slot: Slot) -> Option<u32> {
    parent.map_or(Some(0), |parent| tree.children(parent).get(slot as usize).copied())
}

/// Whether a detail goes on with tasks that this tree could have come to. The audio thread restores no other.
pub(in crate::render) fn nodes_suit(detail: &mut &[u8], tree: &Tree) -> bool {
    read::<SavedRoot>(detail).is_some_and(|root| {
        root.picks.suit(tree)
            && is_time(root.last_end)
            && root.fades.is_sound()
            && root.cursor.is_none_or(Cursor::is_sound)
            && children_suit(detail, tree, None, root.children)
    })
}

fn children_suit(detail: &mut &[u8], tree: &Tree, parent: Option<u32>, count: u32) -> bool {
    (0..count).all(|_| {
        let Some(task) = read::<SavedTask>(detail) else { return false };
        let Some(node) = child_of(tree, parent, task.slot) else { return false };
        let op = &tree.node(node).op;
        task.running.is_none_or(|running| running.suits(op))
            && task.group.is_none_or(|group| group.is_sound())
            && task.voice.is_none_or(|voice| op.take().is_some_and(|take| voice.suits(take)))
            && children_suit(detail, tree, Some(node), task.children)
    })
}

impl Running {
    fn suits(&self, op: &Op) -> bool {
        let has_own_turn = match (self.state, self.turn) {
            (State::Line(line), Some(turn)) => turn.is_sound() && line.ticket() == Some(turn.ticket()),
            (_, turn) => turn.is_none(),
        };
        self.state.suits(op)
            && has_own_turn
            && self.score.is_none_or(|score| matches!(op, Op::Music(music) if score.suits(music)))
            && is_time(self.started)
            && self.timer.is_none_or(|(due, _, speed)| is_time(due) && (1e-12..1e12).contains(&speed))
    }
}

impl SavedGroup {
    fn is_sound(&self) -> bool {
        let (from, to) = self.stem.unwrap_or_default();
        [self.gain, self.ratio, from, to].iter().all(|factor| (0.0..=Drive::MAX_GAIN).contains(factor))
            && self.fades.is_none_or(|fades| fades.is_sound())
            && self.cursor.is_none_or(Cursor::is_sound)
            && self.offset.is_none_or(|offset| audiograph_schema::command::are_coordinates(&offset))
    }
}

impl Runner<'_> {
    /// `None` if there is no room.
    pub fn save(&self, to: &mut Details) -> Option<()> {
        let (progress, root) = (&self.performance.progress, self.performance.root);
        to.write(&SavedRoot {
            random: progress.random,
            picks: progress.picks,
            last_end: progress.last_end,
            has_acted: progress.has_acted,
            fades: self.pools.groups[self.performance.family.root].fades,
            cursor: self.performance.subject.cursor,
            children: self.saved_children(root, None).count() as u32,
        })?;
        self.saved_children(root, None).try_for_each(|child| self.save_task(child, to))
    }

    /// Those that an edit has taken away are fading out, and are left out.
    fn saved_children(&self, id: TaskId, node: Option<u32>) -> impl Iterator<Item = TaskId> {
        let children = self.pools.tasks.pool.list(self.pools.tasks[id].children);
        let is_in_tree =
            move |task: &Task| !task.is_outdated && child_of(self.tree, node, task.slot) == Some(task.node);
        children.filter(move |(_, task)| is_in_tree(task)).map(|(id, _)| id)
    }

    fn save_task(&self, id: TaskId, to: &mut Details) -> Option<()> {
        let (task, now) = (&self.pools.tasks[id], self.span.now());
        let has_own_take = self.tree.node(task.node).op.take().is_some();
        to.write(&SavedTask {
            slot: task.slot,
            tag: task.tag,
            plays_out: task.plays_out,
            running: task.is_running.then(|| self.saved_running(task)),
            group: task.owns_group.then(|| self.saved_group(task.group)),
            voice: task.voice.filter(|_| has_own_take).map(|voice| self.pools.voices.voice(voice).saved(now)),
            children: self.saved_children(id, Some(task.node)).count() as u32,
        })?;
        self.saved_children(id, Some(task.node)).try_for_each(|child| self.save_task(child, to))
    }

    fn saved_running(&self, task: &Task) -> Running {
        let Task { state, news, pass, started, due, pace, speed, .. } = *task;
        let (timer, watches) = (due.is_finite().then_some((due, pace, speed)), task.watch.is_some());
        let mut running = Running { state, news, pass, started, timer, watches, score: None, turn: None };
        match state {
            State::Music(piece) => running.score = piece.saved(&self.pools.scores, &self.pools.time),
            State::Line(line) => {
                let head = task.voice.map(|voice| &self.pools.voices.voice(voice).head);
                running.state = State::Line(line.saved(head, self.span.now()));
                running.turn = line.ticket().and_then(|it| self.pools.dialogue.saved_turn(it, self.program.id));
            }
            _ => {}
        }
        running
    }

    fn saved_group(&self, id: GroupId) -> SavedGroup {
        let (groups, group) = (&self.pools.groups, &self.pools.groups[id]);
        let [own, outer] = [id, group.parent.unwrap_or(id)].map(|id| self.pools.voices.part(groups[id].part).offset);
        SavedGroup {
            gain: group.gain.min(Drive::MAX_GAIN),
            ratio: group.ratio,
            fades: Some(group.fades).filter(|fades| *fades != Fades::NONE),
            cursor: group.cursor,
            is_instances_timeline: self.performance.family.timeline == Some(id),
            stem: group.driver().stem,
            offset: (own != outer).then(|| [0, 1, 2].map(|axis| own[axis] - outer[axis])),
        }
    }

    /// The instance has no tasks yet, and the detail [suits](nodes_suit) its tree. `None` if a pool has run out.
    pub fn restore(&mut self, detail: &mut &[u8]) -> Option<()> {
        let saved: SavedRoot = read(detail)?;
        let (progress, family) = (&mut self.performance.progress, &mut self.performance.family);
        progress.random = saved.random;
        progress.picks = saved.picks;
        progress.last_end = saved.last_end;
        progress.has_acted = saved.has_acted;
        self.pools.groups[family.root].fades = saved.fades;
        self.performance.subject.cursor = saved.cursor;
        // The timeline that the cursor came from may have gone.
        family.timeline = saved.cursor.map(|_| family.root);
        self.restore_children(self.performance.root, None, saved.children, detail)
    }

    fn restore_children(&mut self, parent: TaskId, node: Option<u32>, count: u32, detail: &mut &[u8]) -> Option<()> {
        let mut newer: Option<TaskId> = None;
        for _ in 0..count {
            let saved: SavedTask = read(detail)?;
            let SavedTask { slot, tag, plays_out, .. } = saved;
            let own = child_of(self.tree, node, slot)?;
            let task = Task { node: own, slot, tag, plays_out, ..Task::remnant(self.pools.tasks[parent].group) };
            let id = self.pools.tasks.pool.add(task)?;
            match newer.replace(id) {
                Some(newer) => self.pools.tasks[newer].next = Some(id),
                None => self.pools.tasks[parent].children = Some(id),
            }
            if let Some(group) = &saved.group {
                let blend = node.filter(|&node| matches!(self.tree.node(node).op, Op::Blend(_)));
                self.restore_group(id, blend.map(|blend| (blend, slot)), group)?;
            }
            if let Some(voice) = &saved.voice {
                self.restore_voice(id, voice)?;
            }
            if let Some(running) = &saved.running {
                self.restore_running(id, running, saved.children)?;
            }
            self.restore_children(id, Some(own), saved.children, detail)?;
        }
        Some(())
    }

    fn restore_group(&mut self, id: TaskId, layer: Option<(u32, u32)>, saved: &SavedGroup) -> Option<()> {
        let group = self.own_group(id)?;
        self.pools.groups[group].fades = saved.fades.unwrap_or(Fades::NONE);
        self.pools.groups[group].cursor = saved.cursor;
        if saved.is_instances_timeline {
            self.performance.family.timeline = Some(group);
        }
        saved.offset.into_iter().for_each(|offset| self.own_part(group, offset));
        if layer.is_some() {
            self.drive(group, None, layer);
        }
        self.shape(id, saved.gain, saved.ratio);
        saved.stem.into_iter().for_each(|stem| self.pools.groups[group].restore_stem(stem));
        Some(())
    }

    fn restore_voice(&mut self, id: TaskId, saved: &SavedVoice) -> Option<()> {
        let (group, node) = (self.pools.tasks[id].group, self.tree.node(self.pools.tasks[id].node));
        let (take, timeline) = (node.op.take()?, saved.head.timeline);
        let head =
            Playhead::new(Material::Take(take.clone()), timeline, self.program.quality, self.pools.time.sample_rate);
        let start = Start {
            part: self.pools.groups[group].part,
            group,
            node: node.number,
            rms: take.clip.rms,
            inherited: self.pools.groups.inherited(group, None),
            part_ratio: self.part_ratio(group),
            frame: timeline.start,
            at: self.span.from,
            is_returning: false,
            is_joined: true,
            strand: None,
            fade_frames: 0,
        };
        self.pools.tasks[id].voice = Some(self.pools.voices.restore(saved, head, start)?);
        Some(())
    }

    fn restore_running(&mut self, id: TaskId, saved: &Running, children: u32) -> Option<()> {
        let (node, mut state) = (self.pools.tasks[id].node, saved.state);
        if let Some(score) = saved.score {
            let owner = (self.performance.handle, self.program.id, node);
            state = State::Music(Piece::restore(score, owner, &mut self.pools.scores, &self.pools.time)?);
        }
        let task = &mut self.pools.tasks[id];
        task.is_running = true;
        task.state = state;
        task.news = saved.news;
        task.pass = saved.pass;
        task.started = saved.started;
        saved.timer.into_iter().for_each(|timer| (task.due, task.pace, task.speed) = timer);
        self.performance.progress.running += 1;
        match &self.tree.node(node).op {
            Op::Snapshot(snapshot) => NodeContext::new(self, id).hold(*snapshot).ok()?,
            Op::Switch(switch) if saved.watches => {
                task.watch = Some(switch.parameter);
                if children == 0 {
                    self.performance.progress.silent_reason = Some(Reason::NoSwitchCase(switch.parameter));
                }
            }
            // A line finds its place in its reel by itself, in the locale of the moment.
            Op::Line(_) => {
                task.due = task.due.min(self.span.from.max(task.started));
                let (speaker, now) = (NodeContext::new(self, id).speaker(), self.pools.time.frame());
                saved.turn.iter().for_each(|turn| self.pools.dialogue.restore_turn(turn, speaker, now));
            }
            _ => {}
        }
        Some(())
    }
}
