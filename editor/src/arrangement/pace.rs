//! How fast a node's clips play, from the node's start on.

/// An offset passes with no pitch, so what lies under one changes speed where it begins to be heard.
#[derive(Clone)]
pub struct Pace {
    /// The stretches that offsets pass over, in order.
    unheard: Vec<Stretch>,
    pub speed: f64,
}

#[derive(Clone, Copy)]
struct Stretch {
    ms: f64,
    speed: f64,
}

impl Pace {
    pub fn steady(speed: f64) -> Self {
        Pace { unheard: Vec::new(), speed }
    }

    /// How long a recording of this length takes.
    pub fn takes_ms(&self, mut recorded_ms: f64) -> f64 {
        let mut passed_ms = 0.0;
        for stretch in &self.unheard {
            let ms = stretch.ms.min(recorded_ms / stretch.speed);
            recorded_ms -= ms * stretch.speed;
            passed_ms += ms;
        }
        passed_ms + recorded_ms / self.speed
    }

    /// That of a node which starts so much later.
    pub fn after(&self, mut ms: f64) -> Self {
        let rest = |stretch: &Stretch| {
            let passed_ms = stretch.ms.min(ms);
            ms -= passed_ms;
            Stretch { ms: stretch.ms - passed_ms, ..*stretch }
        };
        Pace { unheard: self.unheard.iter().map(rest).collect(), speed: self.speed }
    }

    pub fn faster(&self, ratio: f64) -> Self {
        let unheard = self.unheard.iter().map(|stretch| Stretch { speed: stretch.speed * ratio, ..*stretch });
        Pace { unheard: unheard.collect(), speed: self.speed * ratio }
    }

    /// That of a node which starts so far into itself.
    pub fn with_offset(mut self, ms: f64) -> Self {
        self.unheard.splice(..0, (ms > 0.0).then_some(Stretch { ms, speed: 1.0 }));
        self
    }
}
