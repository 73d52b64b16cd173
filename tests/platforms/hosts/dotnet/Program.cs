using Checks;

Directory.SetCurrentDirectory(args[0]);
Walk.Write("level/music", 48000, "../music.f32");
Walk.Write("level/vorbis", 44100, "../vorbis.f32");
Action[] checks =
[
    Errors.WrongNamesAreQuoted,
    Errors.BadBanksAreRefused,
    Errors.WhatIsDisposedOfOrOverIsHarmless,
    Errors.ExceptionsDoNotCrossTheLibrary,
    Frames.MakeNoGarbage,
    Frames.MarkersBeatsAndSubtitlesArrive,
    Frames.RaysMuffleAnEmitter,
    Frames.ASavedStateGoesOn,
    Frames.AnInputIsHeard,
    Interop.CallbacksAreStatic,
    Interop.EveryDeclarationIsInTheLibrary,
    Interop.AForgottenEngineClosesItsStreams,
    Interop.BanksCanBeListed,
];
foreach (var check in checks)
{
    check();
    Console.WriteLine($"ok: {check.Method.Name}");
}
