// tool: get_artist_works
// description: The works of an artist, oldest first, each with its year and style.
// parameters:
//   input: {type: string, description: "The artist's name or a part of it, such as Monet"}
// for_class: Artist
// requires: [Artist]
// produces: [Artwork]
// domain: art
// examples:
//   - What did Claude Monet paint?
// tests:
//   - arguments: {input: Claude Monet}
//     rows:
//       - {artist: Claude Monet, title: "Impression, Sunrise", year: 1872, style: Impressionism}
//       - {artist: Claude Monet, title: Woman with a Parasol, year: 1875, style: Impressionism}
//       - {artist: Claude Monet, title: Water Lilies, year: 1906, style: Impressionism}
//   - {arguments: {input: Nobody}, rows: []}
MATCH (a:Artist)-[:CREATED]->(w:Artwork)-[:HAS_STYLE]->(s:Style)
WHERE toLower(a.name) CONTAINS toLower($input)
RETURN a.name AS artist, w.title AS title, w.year AS year, s.name AS style
ORDER BY year, title;

// tool: get_artworks_by_style
// description: The artworks of a style or movement, oldest first, each with its artist.
// parameters:
//   input: {type: string, description: "A style, such as Impressionism, Baroque or Surrealism"}
// for_class: Artwork
// requires: [Style]
// produces: [Artwork, Artist]
// domain: art
// examples:
//   - Show me some Cubist paintings.
// tests:
//   - arguments: {input: cubism}
//     rows:
//       - {title: Three Musicians, year: 1921, artist: Pablo Picasso}
//       - {title: Guernica, year: 1937, artist: Pablo Picasso}
MATCH (a:Artist)-[:CREATED]->(w:Artwork)-[:HAS_STYLE]->(s:Style)
WHERE toLower(s.name) = toLower($input)
RETURN w.title AS title, w.year AS year, a.name AS artist
ORDER BY year, title;

// tool: get_artist_by_subject
// description: The artists who painted a subject, each with the work that shows it.
// parameters:
//   input: {type: string, description: "A subject, such as flowers, sea, war or portrait"}
// for_class: Artist
// requires: [Subject]
// produces: [Artist, Artwork]
// domain: art
// examples:
//   - Who painted water lilies?
// tests:
//   - arguments: {input: flowers}
//     rows:
//       - {artist: Georgia O'Keeffe, title: Black Iris, subject: Flowers}
//       - {artist: Vincent van Gogh, title: Sunflowers, subject: Flowers}
MATCH (a:Artist)-[:CREATED]->(w:Artwork)-[:DEPICTS]->(s:Subject)
WHERE toLower(s.name) CONTAINS toLower($input)
RETURN a.name AS artist, w.title AS title, s.name AS subject
ORDER BY artist, title;
