"""Headers in the languages of shops' back offices, most likely first."""


def _listed(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(","))


NAME = _listed(
    "name, nom, nombre, nome, naam, nazwa, název, názov, naziv, név, nume, namn, navn, nimi, isim, "
    "İsim, nama, tên, имя, название, наименование, ім'я, назва, име, όνομα, שם, الاسم, نام, ชื่อ, "
    "名前, 名称, 名稱, 이름"
)
CATEGORIES = _listed(
    "categories, catégories, categorías, categorias, categorie, categorieën, kategorien, "
    "kategorie, kategórie, kategorije, kategóriák, categorii, kategorier, osastot, kategoriler, "
    "kategori, danh mục, категории, категорії, κατηγορίες, קטגוריות, التصنيفات, دسته‌ها, หมวดหมู่, "
    "カテゴリー, 分类, 分類, 카테고리"
)
CATEGORY = _listed(
    "category, catégorie, categoría, categoria, categorie, kategorie, kategoria, категория"
)
BRAND = _listed(
    "brand, brands, brand name, manufacturer, vendor, marque, marques, marca, marcas, marchi, "
    "marke, marken, merk, merken, marka, marki, бренд, бренды"
)
TAGS = _listed(
    "tags, étiquettes, etiquetas, tag, schlagwörter, tagi, štítky, etiketler, метки, позначки, "
    "タグ, 标签"
)
DESCRIPTIONS = _listed(
    "short description, summary, description courte, descripción corta, descrição curta, "
    "breve descrizione, kurzbeschreibung, korte beschrijving, krótki opis, краткое описание, "
    "короткое описание, description, product description, descripción, descrição, descrizione, "
    "beschreibung, beschrijving, opis, popis, açıklama, описание, опис, 説明, 描述"
)
