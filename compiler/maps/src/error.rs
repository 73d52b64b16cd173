/// Why a mesh cannot be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause, worded to follow the file's name and a colon.
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    pub(crate) fn damaged(detail: impl std::fmt::Display) -> Self {
        Self::new(format!("the file is damaged: {detail}"), "export it again")
    }

    pub(crate) fn too_much(what: impl std::fmt::Display) -> Self {
        let hint = "export the level's collision mesh, leave props and plants out with `skip`, or split the map";
        Self::new(format!("it is too detailed: {what}"), hint)
    }
}
