//! The game's calls for banks.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
};

use audiograph_schema::{Name, bank::MAIN};

use super::{Bank, BankError, Registry};
use crate::{Engine, Error, Options, Renderer, control::Remote};

/// A bank that is being loaded on another thread. Dropping this does not cancel the load, and dropping the engine waits for it.
#[derive(Debug)]
pub struct Loading {
    coming: Mutex<mpsc::Receiver<Result<Name, Error>>>,
    outcome: Option<Result<Name, Error>>,
}

impl Loading {
    /// The bank's name once its events can be posted, or why it was not loaded; `None` until then. It never waits.
    pub fn outcome(&mut self) -> Option<Result<Name, Error>> {
        if self.outcome.is_none() {
            self.outcome = lock(&self.coming).try_recv().ok();
        }
        self.outcome.clone()
    }

    /// Waits for the outcome.
    pub fn wait(&mut self) -> Result<Name, Error> {
        self.outcome.get_or_insert_with(|| lock(&self.coming).recv().unwrap_or_else(|_| panicked())).clone()
    }
}

fn panicked() -> Result<Name, Error> {
    Err(Error::Invalid("the bank's reader panicked".into()))
}

impl Engine {
    /// Starts from the main bank, with no device: the host calls the [`Renderer`] for samples.
    pub fn new(main: Bank, options: Options) -> Result<(Self, Renderer), Error> {
        if main.name() != MAIN {
            return Err(BankError::NotMain(main.name().into()).into());
        }
        let mut registry = Registry::default();
        let (engine, renderer) = registry.load(main, |update| Self::from_update(update, options))?;
        *lock(&engine.banks) = registry;
        Ok((engine, renderer))
    }

    /// Adds a bank, whose events can be posted at once. It needs no commit.
    pub fn load(&mut self, bank: Bank) -> Result<(), Error> {
        load(&self.banks, &self.remote(), bank).map(drop)
    }

    /// Calls `open` and adds its bank on another thread, so that the game loses no frame.
    ///
    /// ```
    /// # use audiograph_runtime::{Bank, Engine, Error, Options};
    /// # std::env::set_current_dir("examples").unwrap();
    /// # let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::offline(1))?;
    /// let mut forest = engine.load_in_background(|| Bank::open("banks/forest.bank"));
    /// // On a later frame:
    /// if let Some(outcome) = forest.outcome() {
    ///     outcome?;
    ///     engine.post("forest/bed")?;
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn load_in_background(&mut self, open: impl FnOnce() -> Result<Bank, BankError> + Send + 'static) -> Loading {
        let (banks, remote) = (self.banks.clone(), self.remote());
        let (done, coming) = mpsc::channel();
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| load(&banks, &remote, open()?)));
            _ = done.send(outcome.unwrap_or_else(|_| panicked()));
        };
        let work = Arc::new(Mutex::new(Some(work)));
        let run = move || lock(&work).take().into_iter().for_each(|work| work());
        // A platform with no threads loads it now.
        if self.loaders.spawn("audiograph-load", run.clone()).is_err() {
            run();
        }
        Loading { coming: coming.into(), outcome: None }
    }

    /// Takes one more hold on a bank that is loaded, for another part of the game. Each hold needs its own
    /// [`unload`](Self::unload), as the load does.
    pub fn hold_bank(&mut self, name: &str) -> Result<(), Error> {
        Ok(lock(&self.banks).hold(name)?)
    }

    /// Swaps newer builds of loaded banks in under the playing sounds, as a live edit does. Banks of one build that
    /// depend on each other must be given together.
    pub fn reload(&mut self, banks: impl IntoIterator<Item = Bank>) -> Result<(), Error> {
        lock(&self.banks).reload(banks, |update| self.remote().apply(update))
    }

    /// Removes a bank, unless another [hold](Self::hold_bank) is on it. Its sounds fade out, and a later [`commit`](Self::commit) frees their memory.
    pub fn unload(&mut self, name: &str) -> Result<(), Error> {
        lock(&self.banks).unload(name, |update| self.remote().apply(update))
    }

    /// The names of the loaded banks, in the order of loading.
    pub fn banks(&self) -> Vec<Name> {
        lock(&self.banks).names().cloned().collect()
    }
}

fn load(banks: &Mutex<Registry>, remote: &Remote, bank: Bank) -> Result<Name, Error> {
    let name = Name::from(bank.name());
    // The bank passed its own checks when it was built, so what fails now is a reference into another build's banks.
    let explain = |error| match error {
        Error::Invalid(reason) => BankError::Mismatch { bank: name.clone(), reason }.into(),
        error => error,
    };
    lock(banks).load(bank, |update| remote.apply(update).map_err(explain))?;
    Ok(name)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
