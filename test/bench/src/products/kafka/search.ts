/** The values to try for each setting. The first of each is where the search starts. */
export type Axes<Point> = { readonly [Name in keyof Point]: readonly [Point[Name], ...Point[Name][]] };

export interface Trial<Point> {
  readonly point: Point;
  readonly score: number;
}

export function startingPoint<Point>(axes: Axes<Point>): Point {
  const names = Object.keys(axes) as (keyof Point)[];
  return Object.fromEntries(names.map((name) => [name, axes[name][0]])) as Point;
}

/** Varies one setting at a time, keeping each change that raises the score. The best trial comes first. */
export async function search<Point>(
  axes: Axes<Point>,
  score: (point: Point) => Promise<number>,
): Promise<[Trial<Point>, ...Trial<Point>[]]> {
  const attempt = async (point: Point) => ({ point, score: await score(point) });
  const trials: [Trial<Point>, ...Trial<Point>[]] = [await attempt(startingPoint(axes))];
  for (const name of Object.keys(axes) as (keyof Point)[]) {
    for (const value of axes[name].slice(1)) {
      trials.push(await attempt({ ...trials[0].point, [name]: value }));
      trials.sort((a, b) => b.score - a.score);
    }
  }
  return trials;
}
