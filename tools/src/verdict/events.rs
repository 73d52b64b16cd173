//! The expectations that are about what became of an event.

use std::ops::Range;

use audiograph_compiler::pack::count;
use audiograph_runtime::timeline::Timeline;
use audiograph_schema::limits::AUDIBLE_DB;

use super::{Judgement, judged};
use crate::scene::format::{Expectation, Unheard};

/// Nothing, for an expectation of another kind.
pub(super) fn judge(expectation: &Expectation, timeline: &Timeline, span: &Range<u64>) -> Option<Judgement> {
    Some(match expectation {
        Expectation::Played(played) => {
            let account = Account::of(&played.event, timeline, span);
            let (holds, times) = match played.times {
                None => (account.starts > 0, String::new()),
                Some(times) if times.is_fixed() => {
                    (account.starts as f64 == times.min, format!(" {}", count(times.min as usize, "time")))
                }
                Some(times) => (
                    (times.min..=times.max).contains(&(account.starts as f64)),
                    format!(" {} to {} times", times.min, times.max),
                ),
            };
            account.judged(holds, format!("{:?} to play{times}", played.event), account.of_starts())
        }
        Expectation::NotPlayed(unheard) => {
            let account = Account::of(&unheard.event, timeline, span);
            account.explains(unheard, account.starts == 0, "not to play", account.of_starts())
        }
        Expectation::Audible(audible) => {
            let account = Account::of(&audible.event, timeline, span);
            let expected = format!("{:?} to be heard above {} dB", audible.event, audible.above_db);
            let holds = account.level_db.is_some_and(|level| level >= audible.above_db);
            account.judged(holds, expected, account.of_level())
        }
        Expectation::Silent(unheard) => {
            let account = Account::of(&unheard.event, timeline, span);
            account.explains(
                unheard,
                account.level_db.is_none_or(|level| level < AUDIBLE_DB),
                "to be silent",
                account.of_level(),
            )
        }
        Expectation::Subtitle(said) => {
            let all = timeline.posts.iter().flat_map(|post| &post.subtitles);
            let shown: Vec<_> = all.filter(|it| it.start < span.end && it.end > span.start).collect();
            let holds = shown
                .iter()
                .any(|it| said.line.as_ref().is_none_or(|key| **key == it.key) && it.text.contains(&said.text));
            let line = said.line.as_ref().map_or("a line".into(), |key| format!("the line {key:?}"));
            let words =
                if said.text.is_empty() { String::new() } else { format!(" with {:?} in its subtitle", said.text) };
            let listed: Vec<_> = shown.iter().take(5).map(|it| format!("{:?} said {:?}", it.key, it.text)).collect();
            judged(
                holds,
                line + &words,
                if listed.is_empty() { "no line was spoken".into() } else { listed.join(", ") },
            )
        }
        _ => return None,
    })
}

/// What became of one event within a span.
struct Account {
    starts: usize,
    level_db: Option<f32>,
    /// Why it was silent, or nothing.
    reasons: String,
    exists: bool,
}

impl Account {
    fn of(event: &str, timeline: &Timeline, span: &Range<u64>) -> Self {
        let posts = timeline.posts_of(event).filter(|post| post.overlaps(span));
        let mut reasons: Vec<_> =
            posts.clone().flat_map(|post| post.reasons(span)).map(|why| why.to_string()).collect();
        reasons.sort();
        reasons.dedup();
        Self {
            starts: posts.clone().filter(|post| post.started() && span.contains(&post.frame)).count(),
            // A sound too short to measure counts as just audible.
            level_db: timeline
                .level_db(event, span)
                .or(posts.clone().any(|post| post.was_fleeting()).then_some(AUDIBLE_DB)),
            reasons: reasons.join("; "),
            exists: posts.count() > 0,
        }
    }

    fn of_starts(&self) -> String {
        format!("it played {}", count(self.starts, "time"))
    }

    fn of_level(&self) -> String {
        match self.level_db {
            Some(level) => format!("it reached {level:.1} dB"),
            None if self.exists => "it was silent".into(),
            None => "nothing posted it, or it had ended".into(),
        }
    }

    /// The reasons for silence explain a failure, and are beside the point otherwise.
    fn judged(&self, holds: bool, expected: String, measured: String) -> Judgement {
        let is_explained = !holds && !self.reasons.is_empty();
        judged(holds, expected, if is_explained { format!("{measured}: {}", self.reasons) } else { measured })
    }

    fn explains(&self, unheard: &Unheard, holds: bool, wish: &str, measured: String) -> Judgement {
        let because = unheard.because.as_ref().map(|words| format!(" because of {words:?}")).unwrap_or_default();
        let has_reason =
            unheard.because.as_ref().is_none_or(|words| self.reasons.to_lowercase().contains(&words.to_lowercase()));
        self.judged(holds && has_reason, format!("{:?} {wish}{because}", unheard.event), measured)
    }
}
