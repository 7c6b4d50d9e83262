// Real artists and works. The years of older works are approximate.
CREATE
  (renaissance:Style {name: 'Renaissance'}),
  (baroque:Style {name: 'Baroque'}),
  (romanticism:Style {name: 'Romanticism'}),
  (ukiyo_e:Style {name: 'Ukiyo-e'}),
  (impressionism:Style {name: 'Impressionism'}),
  (post_impressionism:Style {name: 'Post-Impressionism'}),
  (art_nouveau:Style {name: 'Art Nouveau'}),
  (expressionism:Style {name: 'Expressionism'}),
  (cubism:Style {name: 'Cubism'}),
  (american_modernism:Style {name: 'American Modernism'}),
  (surrealism:Style {name: 'Surrealism'})

CREATE
  (city:Subject {name: 'City'}),
  (dance:Subject {name: 'Dance'}),
  (everyday_life:Subject {name: 'Everyday life'}),
  (flowers:Subject {name: 'Flowers'}),
  (garden:Subject {name: 'Garden'}),
  (history:Subject {name: 'History'}),
  (landscape:Subject {name: 'Landscape'}),
  (love:Subject {name: 'Love'}),
  (music:Subject {name: 'Music'}),
  (mythology:Subject {name: 'Mythology'}),
  (night:Subject {name: 'Night'}),
  (portrait:Subject {name: 'Portrait'}),
  (religion:Subject {name: 'Religion'}),
  (sea:Subject {name: 'Sea'}),
  (still_life:Subject {name: 'Still life'}),
  (war:Subject {name: 'War'}),
  (water_lilies:Subject {name: 'Water lilies'})

CREATE (botticelli:Artist {name: 'Sandro Botticelli', born: 1445, died: 1510, nationality: 'Italian'}),
  (botticelli)-[:CREATED]->(botticelli1:Artwork {title: 'The Birth of Venus', year: 1485}),
    (botticelli1)-[:HAS_STYLE]->(renaissance), (botticelli1)-[:DEPICTS]->(mythology),
  (botticelli)-[:CREATED]->(botticelli2:Artwork {title: 'Primavera', year: 1480}),
    (botticelli2)-[:HAS_STYLE]->(renaissance), (botticelli2)-[:DEPICTS]->(mythology), (botticelli2)-[:DEPICTS]->(garden)

CREATE (vinci:Artist {name: 'Leonardo da Vinci', born: 1452, died: 1519, nationality: 'Italian'}),
  (vinci)-[:CREATED]->(vinci1:Artwork {title: 'Mona Lisa', year: 1503}),
    (vinci1)-[:HAS_STYLE]->(renaissance), (vinci1)-[:DEPICTS]->(portrait),
  (vinci)-[:CREATED]->(vinci2:Artwork {title: 'The Last Supper', year: 1498}),
    (vinci2)-[:HAS_STYLE]->(renaissance), (vinci2)-[:DEPICTS]->(religion)

CREATE (michelangelo:Artist {name: 'Michelangelo', born: 1475, died: 1564, nationality: 'Italian'}),
  (michelangelo)-[:CREATED]->(michelangelo1:Artwork {title: 'The Creation of Adam', year: 1512}),
    (michelangelo1)-[:HAS_STYLE]->(renaissance), (michelangelo1)-[:DEPICTS]->(religion)

CREATE (raphael:Artist {name: 'Raphael', born: 1483, died: 1520, nationality: 'Italian'}),
  (raphael)-[:CREATED]->(raphael1:Artwork {title: 'The School of Athens', year: 1511}),
    (raphael1)-[:HAS_STYLE]->(renaissance), (raphael1)-[:DEPICTS]->(history),
  (raphael)-[:CREATED]->(raphael2:Artwork {title: 'Sistine Madonna', year: 1513}),
    (raphael2)-[:HAS_STYLE]->(renaissance), (raphael2)-[:DEPICTS]->(religion)

CREATE (caravaggio:Artist {name: 'Caravaggio', born: 1571, died: 1610, nationality: 'Italian'}),
  (caravaggio)-[:CREATED]->(caravaggio1:Artwork {title: 'The Calling of Saint Matthew', year: 1600}),
    (caravaggio1)-[:HAS_STYLE]->(baroque), (caravaggio1)-[:DEPICTS]->(religion),
  (caravaggio)-[:CREATED]->(caravaggio2:Artwork {title: 'Basket of Fruit', year: 1599}),
    (caravaggio2)-[:HAS_STYLE]->(baroque), (caravaggio2)-[:DEPICTS]->(still_life)

CREATE (gentileschi:Artist {name: 'Artemisia Gentileschi', born: 1593, died: 1656, nationality: 'Italian'}),
  (gentileschi)-[:CREATED]->(gentileschi1:Artwork {title: 'Judith Slaying Holofernes', year: 1613}),
    (gentileschi1)-[:HAS_STYLE]->(baroque), (gentileschi1)-[:DEPICTS]->(religion)

CREATE (velazquez:Artist {name: 'Diego Velázquez', born: 1599, died: 1660, nationality: 'Spanish'}),
  (velazquez)-[:CREATED]->(velazquez1:Artwork {title: 'Las Meninas', year: 1656}),
    (velazquez1)-[:HAS_STYLE]->(baroque), (velazquez1)-[:DEPICTS]->(portrait)

CREATE (rijn:Artist {name: 'Rembrandt van Rijn', born: 1606, died: 1669, nationality: 'Dutch'}),
  (rijn)-[:CREATED]->(rijn1:Artwork {title: 'The Night Watch', year: 1642}),
    (rijn1)-[:HAS_STYLE]->(baroque), (rijn1)-[:DEPICTS]->(portrait),
  (rijn)-[:CREATED]->(rijn2:Artwork {title: 'The Storm on the Sea of Galilee', year: 1633}),
    (rijn2)-[:HAS_STYLE]->(baroque), (rijn2)-[:DEPICTS]->(religion), (rijn2)-[:DEPICTS]->(sea)

CREATE (vermeer:Artist {name: 'Johannes Vermeer', born: 1632, died: 1675, nationality: 'Dutch'}),
  (vermeer)-[:CREATED]->(vermeer1:Artwork {title: 'Girl with a Pearl Earring', year: 1665}),
    (vermeer1)-[:HAS_STYLE]->(baroque), (vermeer1)-[:DEPICTS]->(portrait),
  (vermeer)-[:CREATED]->(vermeer2:Artwork {title: 'The Milkmaid', year: 1658}),
    (vermeer2)-[:HAS_STYLE]->(baroque), (vermeer2)-[:DEPICTS]->(everyday_life),
  (vermeer)-[:CREATED]->(vermeer3:Artwork {title: 'View of Delft', year: 1661}),
    (vermeer3)-[:HAS_STYLE]->(baroque), (vermeer3)-[:DEPICTS]->(city)

CREATE (goya:Artist {name: 'Francisco Goya', born: 1746, died: 1828, nationality: 'Spanish'}),
  (goya)-[:CREATED]->(goya1:Artwork {title: 'The Third of May 1808', year: 1814}),
    (goya1)-[:HAS_STYLE]->(romanticism), (goya1)-[:DEPICTS]->(war), (goya1)-[:DEPICTS]->(history)

CREATE (hokusai:Artist {name: 'Katsushika Hokusai', born: 1760, died: 1849, nationality: 'Japanese'}),
  (hokusai)-[:CREATED]->(hokusai1:Artwork {title: 'The Great Wave off Kanagawa', year: 1831}),
    (hokusai1)-[:HAS_STYLE]->(ukiyo_e), (hokusai1)-[:DEPICTS]->(sea), (hokusai1)-[:DEPICTS]->(landscape)

CREATE (friedrich:Artist {name: 'Caspar David Friedrich', born: 1774, died: 1840, nationality: 'German'}),
  (friedrich)-[:CREATED]->(friedrich1:Artwork {title: 'Wanderer above the Sea of Fog', year: 1818}),
    (friedrich1)-[:HAS_STYLE]->(romanticism), (friedrich1)-[:DEPICTS]->(landscape)

CREATE (turner:Artist {name: 'J. M. W. Turner', born: 1775, died: 1851, nationality: 'English'}),
  (turner)-[:CREATED]->(turner1:Artwork {title: 'The Fighting Temeraire', year: 1839}),
    (turner1)-[:HAS_STYLE]->(romanticism), (turner1)-[:DEPICTS]->(sea)

CREATE (hiroshige:Artist {name: 'Utagawa Hiroshige', born: 1797, died: 1858, nationality: 'Japanese'}),
  (hiroshige)-[:CREATED]->(hiroshige1:Artwork {title: 'Plum Park in Kameido', year: 1857}),
    (hiroshige1)-[:HAS_STYLE]->(ukiyo_e), (hiroshige1)-[:DEPICTS]->(garden)

CREATE (delacroix:Artist {name: 'Eugène Delacroix', born: 1798, died: 1863, nationality: 'French'}),
  (delacroix)-[:CREATED]->(delacroix1:Artwork {title: 'Liberty Leading the People', year: 1830}),
    (delacroix1)-[:HAS_STYLE]->(romanticism), (delacroix1)-[:DEPICTS]->(history), (delacroix1)-[:DEPICTS]->(war)

CREATE (degas:Artist {name: 'Edgar Degas', born: 1834, died: 1917, nationality: 'French'}),
  (degas)-[:CREATED]->(degas1:Artwork {title: 'The Ballet Class', year: 1874}),
    (degas1)-[:HAS_STYLE]->(impressionism), (degas1)-[:DEPICTS]->(dance)

CREATE (cezanne:Artist {name: 'Paul Cézanne', born: 1839, died: 1906, nationality: 'French'}),
  (cezanne)-[:CREATED]->(cezanne1:Artwork {title: 'The Card Players', year: 1895}),
    (cezanne1)-[:HAS_STYLE]->(post_impressionism), (cezanne1)-[:DEPICTS]->(everyday_life),
  (cezanne)-[:CREATED]->(cezanne2:Artwork {title: 'The Basket of Apples', year: 1893}),
    (cezanne2)-[:HAS_STYLE]->(post_impressionism), (cezanne2)-[:DEPICTS]->(still_life)

CREATE (monet:Artist {name: 'Claude Monet', born: 1840, died: 1926, nationality: 'French'}),
  (monet)-[:CREATED]->(monet1:Artwork {title: 'Impression, Sunrise', year: 1872}),
    (monet1)-[:HAS_STYLE]->(impressionism), (monet1)-[:DEPICTS]->(sea),
  (monet)-[:CREATED]->(monet2:Artwork {title: 'Woman with a Parasol', year: 1875}),
    (monet2)-[:HAS_STYLE]->(impressionism), (monet2)-[:DEPICTS]->(portrait),
  (monet)-[:CREATED]->(monet3:Artwork {title: 'Water Lilies', year: 1906}),
    (monet3)-[:HAS_STYLE]->(impressionism), (monet3)-[:DEPICTS]->(water_lilies), (monet3)-[:DEPICTS]->(garden)

CREATE (morisot:Artist {name: 'Berthe Morisot', born: 1841, died: 1895, nationality: 'French'}),
  (morisot)-[:CREATED]->(morisot1:Artwork {title: 'The Cradle', year: 1872}),
    (morisot1)-[:HAS_STYLE]->(impressionism), (morisot1)-[:DEPICTS]->(everyday_life)

CREATE (renoir:Artist {name: 'Pierre-Auguste Renoir', born: 1841, died: 1919, nationality: 'French'}),
  (renoir)-[:CREATED]->(renoir1:Artwork {title: 'Bal du moulin de la Galette', year: 1876}),
    (renoir1)-[:HAS_STYLE]->(impressionism), (renoir1)-[:DEPICTS]->(dance), (renoir1)-[:DEPICTS]->(city),
  (renoir)-[:CREATED]->(renoir2:Artwork {title: 'Luncheon of the Boating Party', year: 1881}),
    (renoir2)-[:HAS_STYLE]->(impressionism), (renoir2)-[:DEPICTS]->(everyday_life)

CREATE (cassatt:Artist {name: 'Mary Cassatt', born: 1844, died: 1926, nationality: 'American'}),
  (cassatt)-[:CREATED]->(cassatt1:Artwork {title: "The Child's Bath", year: 1893}),
    (cassatt1)-[:HAS_STYLE]->(impressionism), (cassatt1)-[:DEPICTS]->(everyday_life)

CREATE (gogh:Artist {name: 'Vincent van Gogh', born: 1853, died: 1890, nationality: 'Dutch'}),
  (gogh)-[:CREATED]->(gogh1:Artwork {title: 'Sunflowers', year: 1888}),
    (gogh1)-[:HAS_STYLE]->(post_impressionism), (gogh1)-[:DEPICTS]->(flowers), (gogh1)-[:DEPICTS]->(still_life),
  (gogh)-[:CREATED]->(gogh2:Artwork {title: 'The Starry Night', year: 1889}),
    (gogh2)-[:HAS_STYLE]->(post_impressionism), (gogh2)-[:DEPICTS]->(landscape), (gogh2)-[:DEPICTS]->(night),
  (gogh)-[:CREATED]->(gogh3:Artwork {title: 'Café Terrace at Night', year: 1888}),
    (gogh3)-[:HAS_STYLE]->(post_impressionism), (gogh3)-[:DEPICTS]->(city), (gogh3)-[:DEPICTS]->(night)

CREATE (seurat:Artist {name: 'Georges Seurat', born: 1859, died: 1891, nationality: 'French'}),
  (seurat)-[:CREATED]->(seurat1:Artwork {title: 'A Sunday Afternoon on the Island of La Grande Jatte', year: 1886}),
    (seurat1)-[:HAS_STYLE]->(post_impressionism), (seurat1)-[:DEPICTS]->(everyday_life)

CREATE (klimt:Artist {name: 'Gustav Klimt', born: 1862, died: 1918, nationality: 'Austrian'}),
  (klimt)-[:CREATED]->(klimt1:Artwork {title: 'The Kiss', year: 1908}),
    (klimt1)-[:HAS_STYLE]->(art_nouveau), (klimt1)-[:DEPICTS]->(love)

CREATE (munch:Artist {name: 'Edvard Munch', born: 1863, died: 1944, nationality: 'Norwegian'}),
  (munch)-[:CREATED]->(munch1:Artwork {title: 'The Scream', year: 1893}),
    (munch1)-[:HAS_STYLE]->(expressionism), (munch1)-[:DEPICTS]->(landscape)

CREATE (picasso:Artist {name: 'Pablo Picasso', born: 1881, died: 1973, nationality: 'Spanish'}),
  (picasso)-[:CREATED]->(picasso1:Artwork {title: 'Guernica', year: 1937}),
    (picasso1)-[:HAS_STYLE]->(cubism), (picasso1)-[:DEPICTS]->(war),
  (picasso)-[:CREATED]->(picasso2:Artwork {title: 'Three Musicians', year: 1921}),
    (picasso2)-[:HAS_STYLE]->(cubism), (picasso2)-[:DEPICTS]->(music)

CREATE (o_keeffe:Artist {name: "Georgia O'Keeffe", born: 1887, died: 1986, nationality: 'American'}),
  (o_keeffe)-[:CREATED]->(o_keeffe1:Artwork {title: 'Black Iris', year: 1926}),
    (o_keeffe1)-[:HAS_STYLE]->(american_modernism), (o_keeffe1)-[:DEPICTS]->(flowers)

CREATE (magritte:Artist {name: 'René Magritte', born: 1898, died: 1967, nationality: 'Belgian'}),
  (magritte)-[:CREATED]->(magritte1:Artwork {title: 'The Son of Man', year: 1964}),
    (magritte1)-[:HAS_STYLE]->(surrealism), (magritte1)-[:DEPICTS]->(portrait)

CREATE (dali:Artist {name: 'Salvador Dalí', born: 1904, died: 1989, nationality: 'Spanish'}),
  (dali)-[:CREATED]->(dali1:Artwork {title: 'The Persistence of Memory', year: 1931}),
    (dali1)-[:HAS_STYLE]->(surrealism), (dali1)-[:DEPICTS]->(landscape)

CREATE (kahlo:Artist {name: 'Frida Kahlo', born: 1907, died: 1954, nationality: 'Mexican'}),
  (kahlo)-[:CREATED]->(kahlo1:Artwork {title: 'The Two Fridas', year: 1939}),
    (kahlo1)-[:HAS_STYLE]->(surrealism), (kahlo1)-[:DEPICTS]->(portrait);
