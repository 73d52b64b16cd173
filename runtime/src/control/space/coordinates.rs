//! A game's units and axes.

/// A direction along one of the game's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// +X.
    X,
    /// -X.
    NegX,
    /// +Y.
    Y,
    /// -Y.
    NegY,
    /// +Z.
    Z,
    /// -Z.
    NegZ,
}

impl Axis {
    const fn index(self) -> usize {
        self as usize / 2
    }

    const fn sign(self) -> f32 {
        if (self as usize).is_multiple_of(2) { 1.0 } else { -1.0 }
    }
}

/// The units and axes of every position, direction and velocity that a game gives. Assets and tools stay in metres.
///
/// ```
/// use audiograph_runtime::{Axis, Coordinates};
///
/// // Centimetres, with Z up and X forward.
/// assert_eq!(Coordinates::new(0.01, Axis::Y, Axis::Z, Axis::X), Some(Coordinates::UNREAL));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coordinates {
    metres_per_unit: f32,
    /// For the mixer's X, Y and Z in turn, the game's axis and its sign.
    indices: [usize; 3],
    signs: [f32; 3],
}

impl Default for Coordinates {
    fn default() -> Self {
        Self::METRES
    }
}

impl Coordinates {
    /// Metres, right-handed, with +Y up and -Z forward, as in Bevy, Godot and glTF. The default.
    pub const METRES: Self = Self::new(1.0, Axis::X, Axis::Y, Axis::NegZ).unwrap();
    /// Metres, left-handed, with +Y up and +Z forward.
    pub const UNITY: Self = Self::new(1.0, Axis::X, Axis::Y, Axis::Z).unwrap();
    /// Centimetres, left-handed, with +Z up and +X forward.
    pub const UNREAL: Self = Self::new(0.01, Axis::Y, Axis::Z, Axis::X).unwrap();

    /// `None` unless the three axes differ, and a unit is from a micrometre to a thousand kilometres.
    pub const fn new(metres_per_unit: f32, right: Axis, up: Axis, forward: Axis) -> Option<Self> {
        let are_distinct = (1 << right.index() | 1 << up.index() | 1 << forward.index()) == 0b111;
        if !(are_distinct && metres_per_unit >= 1e-6 && metres_per_unit <= 1e6) {
            return None;
        }
        let indices = [right.index(), up.index(), forward.index()];
        Some(Self { metres_per_unit, indices, signs: [right.sign(), up.sign(), -forward.sign()] })
    }

    /// One of the game's directions, in the mixer's axes.
    #[inline]
    pub(crate) fn direction(&self, game: [f32; 3]) -> [f32; 3] {
        // A fourth element makes the bounds check a mask.
        let game = [game[0], game[1], game[2], 0.0];
        std::array::from_fn(|axis| game[self.indices[axis] % 4] * self.signs[axis])
    }

    /// One of the game's positions or velocities, in metres and the mixer's axes.
    #[inline]
    pub(crate) fn metres(&self, game: [f32; 3]) -> [f32; 3] {
        self.direction(game).map(|units| units * self.metres_per_unit)
    }

    /// The same for a size, which keeps its signs.
    pub(crate) fn size(&self, game: [f32; 3]) -> [f32; 3] {
        self.indices.map(|index| self.length(game[index]))
    }

    pub(crate) fn length(&self, units: f32) -> f32 {
        units * self.metres_per_unit
    }

    /// Undoes [`Self::metres`].
    pub(crate) fn to_game(self, metres: [f32; 3]) -> [f32; 3] {
        let mut game = [0.0; 3];
        for (axis, metres) in metres.into_iter().enumerate() {
            game[self.indices[axis]] = metres * self.signs[axis] / self.metres_per_unit;
        }
        game
    }
}
