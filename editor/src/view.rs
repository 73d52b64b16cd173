//! The names of the views. `app::views` has the panel of each.

use serde::{Deserialize, Serialize};

macro_rules! views {
    (tabs: $($tab:ident),*; others: $($other:ident),*;) => {
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub enum View {
            $($tab,)*
            $($other,)*
        }

        impl View {
            /// Those that always have a tab, in their order.
            pub const TABS: &[View] = &[$(View::$tab),*];
            pub const ALL: &[View] = &[$(View::$tab,)* $(View::$other),*];
        }
    };
}

views! {
    tabs: Events, Mixer, Routing, Ducks, Attenuation, World, Music, Dialogue, Audio, Profiler, Banks, Table;
    others: Effect, Text;
}

#[allow(clippy::derivable_impls, reason = "the variants come from a macro")]
impl Default for View {
    fn default() -> Self {
        View::Mixer
    }
}

impl View {
    /// Whether the two cannot be on show together. Events and Music would fight over the one cursor.
    pub fn excludes(self, other: View) -> bool {
        self == other || matches!((self, other), (View::Events, View::Music) | (View::Music, View::Events))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Drawer {
    #[default]
    Voices,
    Problems,
    Loudness,
    Uses,
}

impl Drawer {
    pub const TABS: [Drawer; 4] = [Drawer::Voices, Drawer::Problems, Drawer::Loudness, Drawer::Uses];
}
