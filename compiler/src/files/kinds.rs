//! What a file's name says about its content.

/// Extensions of sound and music that no decoder here reads. A DAW's projects and peak files are not among them.
const FOREIGN_AUDIO: &str = "669 8svx ac3 adx ahx amf amr ape at3 at9 au brstm dbm dff dls dsf dsm dts eac3 far fsb gbs \
    gsm hca it kar m4b m4p m4r mdl med mid midi mka mo3 mp1 mpc mptm mt2 mtm mus nsf okt ptm qoa ra raw pcm rmi s3m sf2 \
    shn sid snd spc spx stm tak tta ult umx vag vgm vgz voc weba webm wem wma wv xm xma xwm";

/// Whether `path` ends in one of `extensions`, in any letter case.
pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// Whether a file that lacks the extension of importable audio is named like audio all the same.
pub(crate) fn is_foreign_audio(path: &str) -> bool {
    // The Amiga put the extension first.
    let is_module = path.rsplit('/').next().is_some_and(|leaf| leaf.to_lowercase().starts_with("mod."));
    is_module || FOREIGN_AUDIO.split_whitespace().any(|extension| has_extension(path, &[extension]))
}
