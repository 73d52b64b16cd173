//! The game's calls for streams and inputs.

use audiograph_schema::limits::MAX_CLIP_CHANNELS;

use super::{Input, Jobs};
use crate::{Engine, Error};

impl Engine {
    /// Makes an input for samples that the game pushes, at 1,000 to 192,000 Hz and in 1 to 16 channels in WAV order.
    ///
    /// ```
    /// # use audiograph_runtime::{Bank, Engine, Error, Options, Post};
    /// # std::env::set_current_dir("examples").unwrap();
    /// # let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::offline(1))?;
    /// # let decoded = &[0.0; 320];
    /// let (mut voice, player) = (engine.add_input(16_000, 1)?, engine.add_emitter()?);
    /// engine.post(Post::new("chat/voice").input(&voice).on(player))?;
    /// voice.push(decoded);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn add_input(&mut self, sample_rate: u32, channels: usize) -> Result<Input, Error> {
        if !(1000..=192_000).contains(&sample_rate) {
            return Err(Error::BadNumber("sample_rate"));
        }
        if !(1..=MAX_CLIP_CHANNELS).contains(&channels) {
            return Err(Error::BadNumber("channels"));
        }
        self.sources.add_input(sample_rate, channels).ok_or(Error::Full("inputs"))
    }

    /// The first failure to read or decode a stream since the last call. A disk that is merely slow causes none.
    pub fn stream_fault(&mut self) -> Option<String> {
        self.sources.take_fault().map(|fault| fault.to_string())
    }

    /// Leaves the work of the streams to the host, which is then all that does it if there are no [`Workers`](crate::Workers).
    pub fn take_jobs(&mut self) -> Jobs {
        self.sources.jobs()
    }

    /// Makes every stream act as if its disk had stopped, or lets them recover. It is for testing how a game copes.
    pub fn force_starvation(&mut self, starved: bool) {
        self.sources.force_starvation(starved);
    }
}
