"""The centralised families of the survey."""

from smartsan.methods.catalogue import Method

_HERE = "smartsan.methods.recommend"
_BOTH, _PLACES, _PEOPLE, _TAGS = ("places", "ratings"), ("places",), ("people",), ("tags",)
_LINKS = "Liben-Nowell and Kleinberg 2007"

METHODS = (
    Method("user-knn", _BOTH, "Resnick et al. 1994", f"{_HERE}.knn:UserPearson"),
    Method("item-knn", _BOTH, "Sarwar et al. 2001", f"{_HERE}.knn:ItemPearson"),
    Method("user-knn-cosine", _BOTH, "Breese et al. 1998", f"{_HERE}.knn:UserCosine"),
    Method("item-knn-cosine", _BOTH, "Sarwar et al. 2001", f"{_HERE}.knn:ItemCosine"),
    Method("mf", _BOTH, "Koren et al. 2009", f"{_HERE}.factorisation:Factorisation"),
    Method("sorec", _BOTH, "Ma et al. 2008", f"{_HERE}.factorisation:SoRec"),
    Method("socialmf", _BOTH, "Jamali and Ester 2010", f"{_HERE}.factorisation:SocialMF"),
    Method("social-reg", _BOTH, "Ma et al. 2011", f"{_HERE}.factorisation:SocialRegularisation"),
    Method("fm", _BOTH, "Rendle 2010", f"{_HERE}.factorisation:Machine"),
    Method("content", _PLACES, "Pazzani and Billsus 2007", f"{_HERE}.content:Content"),
    Method("pagerank", _PLACES, "Haveliwala 2002", f"{_HERE}.pagerank:PageRank"),
    Method("folkrank", _PLACES, "Hotho et al. 2006", f"{_HERE}.pagerank:FolkRank"),
    Method("probs", _PLACES, "Zhou et al. 2007", f"{_HERE}.diffusion:ProbS"),
    Method("heats", _PLACES, "Zhou et al. 2010", f"{_HERE}.diffusion:HeatS"),
    Method("hybrid", _PLACES, "Zhou et al. 2010", f"{_HERE}.diffusion:Hybrid"),
    Method("tripartite", _PLACES, "Zhang et al. 2010", f"{_HERE}.diffusion:Tripartite"),
    Method("friends-average", _BOTH, "survey, section 4.1.2", f"{_HERE}.trusted:FriendsAverage"),
    Method("tidaltrust", _BOTH, "Golbeck 2005", f"{_HERE}.trusted:TidalTrust"),
    Method("moletrust", _BOTH, "Massa and Avesani 2007", f"{_HERE}.trusted:MoleTrust"),
    Method("usg", _PLACES, "Ye et al. 2011", f"{_HERE}.usg:USG"),
    Method("prefilter:", _BOTH, "Adomavicius et al. 2005", f"{_HERE}.prefilter:Prefilter"),
    Method("postfilter:", _BOTH, "Panniello et al. 2009", f"{_HERE}.postfilter:Postfilter"),
    Method("link-mix", _PEOPLE, "after Scellato et al. 2011"),
    Method("common-neighbours", _PEOPLE, _LINKS),
    Method("jaccard", _PEOPLE, _LINKS),
    Method("adamic-adar", _PEOPLE, _LINKS),
    Method("katz", _PEOPLE, _LINKS),
    Method("most-linked", _PEOPLE, "baseline"),
    Method("tag-cooccurrence", _TAGS, "Sigurbjörnsson and van Zwol 2008"),
    Method("tag-folkrank", _TAGS, "Hotho et al. 2006"),
    Method("most-used", _TAGS, "baseline"),
)
