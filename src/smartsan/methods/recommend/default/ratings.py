from smartsan.methods.recommend.knn import ItemPearson as RatingBlend

__all__ = ["RatingBlend"]
