// Just enough of Unity's and MonoGame's names for the manual's snippets to compile. That holds the snippets to
// Audiograph's API, and says nothing of theirs.

#nullable disable
#pragma warning disable CA1051, CA2211 // Theirs are fields too.

namespace UnityEngine
{
    public struct Vector3 { public float x, y, z; }
    public class Transform { public Vector3 position, forward, up; }
    public class MonoBehaviour { public Transform transform; }
    public static class Application { public static string streamingAssetsPath; }
    public static class Debug { public static void LogWarning(object message) { } }
}

namespace Microsoft.Xna.Framework
{
    public class GameTime { }
    public class Game { }
    public static class TitleContainer { public static System.IO.Stream OpenStream(string name) => null; }
    public class GameComponent
    {
        public GameComponent(Game game) { }
        public virtual void Update(GameTime time) { }
        protected virtual void Dispose(bool disposing) { }
    }
}
