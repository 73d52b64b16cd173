// Where things stand, in metres. X runs east and Y south.

export interface Point {
  x: number;
  y: number;
}

/** West, north, east and south. */
export type Rect = readonly [number, number, number, number];

export const BOUNDS: Rect = [-26, -18, 26, 18];
export const RIVER: Rect = [-1.5, -18, 1.5, 18];
export const BRIDGE: Rect = [-3, 0, 3, 3];
export const ROAD: Rect = [-26, 14, 26, 17.5];
export const MARKET: Rect = [11, 5, 24, 12];
/** The sample project has the matching zone. */
export const CAVE: Rect = [8, -16, 22, -4];
/** A wall to hide behind, then the sides of the cave. */
export const WALLS: readonly Rect[] = [
  [-16, -3, -8, -2.3],
  [7, -17, 23, -16],
  [7, -16, 8, -3],
  [22, -16, 23, -3],
  [8, -4, 10, -3],
  [14, -4, 22, -3],
];
export const START: Point = { x: -19, y: 5 };
export const RANGER: Point = { x: -12, y: 1 };
export const TARGETS: readonly Point[] = [
  { x: -20, y: -13 },
  { x: -14, y: -15 },
  { x: -8, y: -13 },
];
export const PEOPLE = scatter(MARKET, 60);

/** The fractions of squares times an irrational look random. */
export function scatter([west, north, east, south]: Rect, count: number): Point[] {
  return Array.from({ length: count }, (_, index) => ({
    x: west + (east - west) * (((index + 1) ** 2 * 0.7548777) % 1),
    y: north + (south - north) * (((index + 1) ** 2 * 0.5698403) % 1),
  }));
}

export function contains([west, north, east, south]: Rect, { x, y }: Point, margin = 0): boolean {
  return x >= west - margin && x <= east + margin && y >= north - margin && y <= south + margin;
}

export function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export function surfaceAt(at: Point): string {
  if (contains(BRIDGE, at)) return "wood";
  return [CAVE, ROAD, MARKET].some((paved) => contains(paved, at)) ? "stone" : "grass";
}

/** Whether a person can stand here. */
export function isOpen(at: Point): boolean {
  const isInWater = contains(RIVER, at) && !contains(BRIDGE, at) && !contains(ROAD, at);
  return contains(BOUNDS, at, -0.4) && !isInWater && !WALLS.some((wall) => contains(wall, at, 0.4));
}

export function isWallBetween(from: Point, to: Point): boolean {
  return WALLS.some(([west, north, east, south]) => {
    const xs = [west, east].map((x) => (x - from.x) / (to.x - from.x));
    const ys = [north, south].map((y) => (y - from.y) / (to.y - from.y));
    return Math.max(Math.min(...xs), Math.min(...ys), 0) <= Math.min(Math.max(...xs), Math.max(...ys), 1);
  });
}
