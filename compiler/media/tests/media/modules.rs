//! Writes MOD files.

/// Sample 1 is a looped square wave of ±100 and 32 bytes, 2 a looped sine of 64, and 3 a decaying tone of 4096.
pub struct Module {
    channels: usize,
    orders: Vec<u8>,
    cells: Vec<[u8; 4]>,
    pub restart: u8,
    pub finetune: u8,
    /// The older form: 15 samples, no signature, and its usual tempo in place of `restart`.
    pub soundtracker: bool,
}

impl Module {
    pub fn new(channels: usize) -> Self {
        Self {
            channels,
            orders: vec![0],
            cells: vec![[0; 4]; 64 * channels],
            restart: 127,
            finetune: 0,
            soundtracker: false,
        }
    }

    pub fn orders(mut self, orders: &[u8]) -> Self {
        self.orders = orders.to_vec();
        self.cells.resize((usize::from(*orders.iter().max().unwrap()) + 1) * 64 * self.channels, [0; 4]);
        self
    }

    /// Rows count on through the patterns.
    pub fn note(mut self, row: usize, channel: usize, period: u16, sample: u8) -> Self {
        let cell = &mut self.cells[row * self.channels + channel];
        [cell[0], cell[1]] = period.to_be_bytes();
        cell[2] |= sample << 4;
        self
    }

    /// As a tracker shows it: `0xf06` is effect F with argument 06.
    pub fn effect(mut self, row: usize, channel: usize, effect: u16) -> Self {
        let cell = &mut self.cells[row * self.channels + channel];
        (cell[2], cell[3]) = (cell[2] & 0xf0 | (effect >> 8) as u8, effect as u8);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let wave = |frame: usize| (frame as f32 / 64.0 * std::f32::consts::TAU).sin() * 100.0;
        let samples: [Vec<i8>; 3] = [
            (0..32).map(|frame| if frame < 16 { 100 } else { -100 }).collect(),
            (0..64).map(|frame| wave(frame) as i8).collect(),
            (0..4096).map(|frame| (wave(frame * 3) * (1.0 - frame as f32 / 4096.0)) as i8).collect(),
        ];
        let mut file = b"test song\0\0\0\0\0\0\0\0\0\0\0".to_vec();
        for index in 0..if self.soundtracker { 15 } else { 31 } {
            let words = samples.get(index).map_or(0, |sample| sample.len() as u16 / 2);
            file.extend([0; 22].into_iter().chain(words.to_be_bytes()).chain([self.finetune, 64, 0, 0]));
            file.extend(if index < 2 { words } else { 1 }.to_be_bytes());
        }
        file.extend([self.orders.len() as u8, if self.soundtracker { 120 } else { self.restart }]);
        file.extend(self.orders.iter().copied().chain([0; 128]).take(128));
        match self.channels {
            _ if self.soundtracker => {}
            4 => file.extend(b"M.K."),
            channels => file.extend(format!("{channels}CHN").bytes().take(4)),
        }
        file.extend(self.cells.concat().into_iter().chain(samples.concat().into_iter().map(|sample| sample as u8)));
        file
    }
}
